<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tagcache</groupId>
    <artifactId>tagcache-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tagcache-starter</artifactId>
  <name>tagcache-starter</name>
  <description>The one dependency that adds tagcache to a Spring Boot application</description>

  <dependencies>
    <dependency>
      <groupId>io.tagcache</groupId>
      <artifactId>tagcache-autoconfigure</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-data-redis</artifactId>
    </dependency>
  </dependencies>
</project>
