<!-- Lists the jars of Beam's Spark job server, for `cluster.sh install` to fetch. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>tagbeam</groupId>
  <artifactId>job-server</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-runners-spark-3</artifactId>
      <version>2.56.0</version>
    </dependency>
  </dependencies>
</project>
