<?xml version="1.0" encoding="UTF-8"?>
<!-- Both parts in one relocatable folder. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>distribution</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <fileSets>
    <fileSet>
      <directory>target/part-agent</directory>
      <outputDirectory>.</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>target/part-collector</directory>
      <outputDirectory>.</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>systemd</directory>
      <outputDirectory>share/systemd</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>packages</directory>
      <outputDirectory>share/config</outputDirectory>
      <includes>
        <include>*.yml</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>README.md</include>
        <include>docs/*</include>
      </includes>
    </fileSet>
  </fileSets>
</assembly>
