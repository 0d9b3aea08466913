package busgauge.deploy.promises;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("busgauge");

  @Test
  void noPackagesDependOnEachOther() {
    slices().matching("busgauge.(**)").should().beFreeOfCycles().check(CODE);
  }

  @Test
  void theProgramsShareOnlyTheProtoModule() {
    for (String module :
        List.of("busgauge.kernels..", "busgauge.agent..", "busgauge.collector..")) {
      noClasses()
          .that()
          .resideOutsideOfPackages(module, "busgauge.deploy..")
          .should()
          .dependOnClassesThat()
          .resideInAPackage(module)
          .check(CODE);
    }
  }

  @Test
  void onlyTheProbeTouchesOpenCl() {
    noClasses()
        .that()
        .resideOutsideOfPackage("busgauge.kernels..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.jocl..", "com.sun.jna..")
        .check(CODE);
  }

  @Test
  void theDetectorKnowsOnlyStateRunsAndWords() {
    classes()
        .that()
        .resideInAPackage("..detect")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "..detect",
            "busgauge.v1",
            "busgauge.state",
            "busgauge.model",
            "busgauge.format",
            "java.lang..",
            "java.util",
            "java.util.function",
            "java.util.stream",
            "java.time..",
            "com.google.common.collect",
            "com.google.protobuf",
            "com.google.errorprone..",
            "org.jspecify..",
            "")
        .check(CODE);
    noClasses()
        .that()
        .resideInAPackage("..detect")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Clock.class, InstantSource.class)
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .check(CODE);
  }

  @Test
  void onlyHistorySpeaksSql() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..store")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.sql..", "org.jdbi.v3.core.statement..", "org.sqlite..", "org.postgresql..")
        .check(CODE);
  }
}
