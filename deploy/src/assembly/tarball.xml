<?xml version="1.0" encoding="UTF-8"?>
<!-- The distribution, without what running it in place has left there. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>tarball</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <includeBaseDirectory>true</includeBaseDirectory>

  <fileSets>
    <fileSet>
      <directory>target/busgauge</directory>
      <outputDirectory>.</outputDirectory>
      <excludes>
        <exclude>archives/**</exclude>
      </excludes>
    </fileSet>
  </fileSets>
</assembly>
