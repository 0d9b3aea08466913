<?xml version="1.0" encoding="UTF-8"?>
<!-- All that a GPU machine needs. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>agent</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <files>
    <file>
      <source>../agent/target/busgauge-agent-${project.version}.jar</source>
      <outputDirectory>lib</outputDirectory>
      <destName>busgauge-agent.jar</destName>
    </file>
    <file>
      <source>../kernels/target/busgauge-kernels-${project.version}.jar</source>
      <outputDirectory>lib</outputDirectory>
      <destName>busgauge-kernels.jar</destName>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>../agent/target/lib</directory>
      <outputDirectory>lib</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>../kernels/target/lib</directory>
      <outputDirectory>lib</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>src/dist</directory>
      <outputDirectory>.</outputDirectory>
      <fileMode>0755</fileMode>
      <includes>
        <include>bin/busgauge-agent</include>
        <include>libexec/*</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>slurm</directory>
      <outputDirectory>share/slurm</outputDirectory>
    </fileSet>
  </fileSets>

  <dependencySets>
    <!-- Left in its jar, JOCL would load any file of that name that it found in /tmp. -->
    <dependencySet>
      <outputDirectory>native</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>org.jocl:jocl</include>
        <include>net.java.dev.jna:jna</include>
      </includes>
      <unpack>true</unpack>
      <unpackOptions>
        <includes>
          <include>lib/*-linux-*.so</include>
          <include>com/sun/jna/linux-x86-64/*.so</include>
          <include>com/sun/jna/linux-aarch64/*.so</include>
        </includes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
