<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>busgauge</groupId>
    <artifactId>busgauge-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>busgauge-agent</artifactId>
  <description>Schedules and supervises probes, spools and ships their runs.</description>

  <dependencies>
    <dependency>
      <groupId>busgauge</groupId>
      <artifactId>busgauge-proto</artifactId>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty-shaded</artifactId>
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
