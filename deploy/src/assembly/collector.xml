<?xml version="1.0" encoding="UTF-8"?>
<!-- The collector, the operator's command, the rules and the dashboards. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>collector</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <files>
    <file>
      <source>../collector/target/busgauge-collector-${project.version}.jar</source>
      <outputDirectory>lib</outputDirectory>
      <destName>busgauge-collector.jar</destName>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>../collector/target/lib</directory>
      <outputDirectory>lib</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>src/dist</directory>
      <outputDirectory>.</outputDirectory>
      <fileMode>0755</fileMode>
      <includes>
        <include>bin/busgauge</include>
        <include>bin/busgauge-collector</include>
        <include>libexec/jvm.sh</include>
        <include>libexec/warm-up</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>prometheus</directory>
      <outputDirectory>share/prometheus</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>grafana</directory>
      <outputDirectory>share/grafana</outputDirectory>
    </fileSet>
  </fileSets>
</assembly>
