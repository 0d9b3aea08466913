package busgauge.deploy.promises;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.v1.FindingEvent;
import com.google.common.base.Splitter;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureIT {
  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/rig/"))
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

  /** Each package of the collector, and all others of it that it may use. */
  @ParameterizedTest
  @CsvSource({
    "history, ''",
    "fleet, history",
    "simulate, ''",
    "judge, history fleet",
    "store, history fleet",
    "likeness, history fleet judge",
    "metrics, fleet likeness",
    "options, judge",
    "ledger, fleet judge store",
    "access, store ledger",
    "service, history fleet judge likeness store ledger",
    "ingest, fleet judge store ledger service",
    "runtable, ingest",
    "grpc, fleet judge access store ingest service",
    "web, fleet store service metrics simulate",
    "notify, fleet store ledger service",
    "ctl, fleet judge store service runtable simulate options",
    "server, fleet judge likeness store ledger service ingest access grpc web metrics notify"
        + " options"
  })
  void eachPartOfTheCollectorUsesOnlyThoseBelowIt(String part, String below) {
    String[] allowed =
        Splitter.on(' ')
            .omitEmptyStrings()
            .splitToStream(part + " " + below)
            .map(name -> "busgauge.collector." + name + "..")
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(allowed[0])
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAPackage("busgauge.collector..")
                .and(JavaClass.Predicates.resideOutsideOfPackages(allowed)))
        .check(CODE);
  }

  @Test
  void everyPackageSaysWhatItIsForAndIsOnTheArchitecturePage() throws IOException {
    String page = Files.readString(Path.of("../docs/architecture.md"));
    for (String module : List.of("proto", "kernels", "agent", "collector")) {
      try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
        for (Path folder :
            files.filter(Files::isRegularFile).map(Path::getParent).distinct().toList()) {
          assertThat(folder.resolve("package-info.java")).exists();
          assertThat(page).containsPattern("[`.]" + folder.getFileName() + "`");
        }
      }
    }
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(
            CODE.stream()
                .filter(
                    type ->
                        type.isTopLevelClass()
                            && !type.getPackageName().matches("busgauge\\.(v1|state|probe)"))
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void noClassesOfTheJudgeDependOnEachOther() {
    slices()
        .assignedFrom(
            new SliceAssignment() {
              @Override
              public SliceIdentifier getIdentifierOf(JavaClass type) {
                return type.getPackageName().startsWith("busgauge.collector.judge")
                    ? SliceIdentifier.of(type.getName().replaceFirst("\\$.*", ""))
                    : SliceIdentifier.ignore();
              }

              @Override
              public String getDescription() {
                return "the judge's classes";
              }
            })
        .should()
        .beFreeOfCycles()
        .check(CODE);
  }

  @Test
  void findingsAreOpenedAndClosedInOnePlace() {
    noClasses()
        .that()
        .resideInAPackage("busgauge.collector..")
        .and()
        .doNotHaveSimpleName("OpenFindings")
        // It only tells the chat of a finding that is open, and stores no event.
        .and()
        .doNotHaveSimpleName("IncidentSpread")
        .should()
        .callMethod(FindingEvent.class, "newBuilder")
        .check(CODE);
  }

  @Test
  void theServicesKnowNoTransport() {
    noClasses()
        .that()
        .resideInAnyPackage("..service..", "..ingest", "..ledger")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.grpc..", "org.eclipse.jetty..", "picocli..")
        .check(CODE);
  }

  @Test
  void theJudgeDoesNoInputOrOutputAndReadsNoClock() {
    classes()
        .that()
        .resideInAnyPackage("..judge..", "..fleet", "..history")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "..judge..",
            "..history",
            "..fleet",
            "busgauge.v1",
            "busgauge.state",
            "busgauge.model",
            "busgauge.format",
            "busgauge.advice",
            "com.google.common.base",
            "java.lang..",
            "java.nio",
            "java.nio.charset",
            "com.google.common.math",
            "java.util",
            "java.util.function",
            "java.util.stream",
            "java.time..",
            "com.google.common.collect",
            "com.google.common.hash",
            "com.google.common.primitives",
            "com.google.protobuf",
            "com.google.errorprone..",
            "org.pcollections",
            "org.jspecify..",
            "")
        .check(CODE);
    noClasses()
        .that()
        .resideInAnyPackage("..judge..", "..fleet", "..history")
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
  void onlyTheStoreSpeaksSql() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..store")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql..", "org.jdbi..", "org.sqlite..", "org.postgresql..")
        .check(CODE);
  }
}
