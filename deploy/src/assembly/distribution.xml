<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>distribution</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <fileSets>
    <fileSet>
      <directory>src/dist</directory>
      <outputDirectory>.</outputDirectory>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>prometheus</directory>
      <outputDirectory>share/prometheus</outputDirectory>
    </fileSet>
  </fileSets>

  <dependencySets>
    <!-- Named as the Class-Path of each program's manifest names them. -->
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <outputFileNameMapping>${artifact.artifactId}.jar</outputFileNameMapping>
      <useProjectArtifact>false</useProjectArtifact>
    </dependencySet>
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
