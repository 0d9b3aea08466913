<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>busgauge</groupId>
    <artifactId>busgauge-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>busgauge-kernels</artifactId>
  <description>The OpenCL kernels, and the probe that measures one card and exits.</description>

  <dependencies>
    <dependency>
      <groupId>busgauge</groupId>
      <artifactId>busgauge-proto</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jocl</groupId>
      <artifactId>jocl</artifactId>
      <version>2.0.6</version>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>5.19.1</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
