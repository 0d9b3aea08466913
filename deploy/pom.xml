<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>busgauge</groupId>
    <artifactId>busgauge-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>busgauge-deploy</artifactId>
  <description>The distribution, and the tests that run it from end to end.</description>

  <dependencies>
    <dependency>
      <groupId>busgauge</groupId>
      <artifactId>busgauge-kernels</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>busgauge</groupId>
      <artifactId>busgauge-agent</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>busgauge</groupId>
      <artifactId>busgauge-collector</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>busgauge</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <descriptors>
                <descriptor>src/assembly/distribution.xml</descriptor>
              </descriptors>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
