package busgauge.deploy.promises;

import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Child;
import busgauge.io.KernelFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackagesIT {
  @TempDir Path folder;

  private static Path built(String regex) {
    return KernelFiles.list(Path.of("target")).stream()
        .filter(file -> file.getFileName().toString().matches(regex))
        .max(comparingLong(file -> file.toFile().lastModified()))
        .orElseThrow();
  }

  @Test
  void theAgentsPackageMeasuresAndCarriesNothingOfTheCollectors() throws Exception {
    Path deb = built("busgauge-agent_.*\\.deb");
    assertThat(Child.run("dpkg-deb", "-X", deb, folder).expect(0).out())
        .contains("busgauge-agent.service")
        .doesNotContain("collector", "sqlite", "postgresql", "grafana");
    assertThat(Child.run("dpkg-deb", "-I", deb, "conffiles").expect(0).out())
        .isEqualTo("/etc/busgauge/agent.yml\n");
    Child.run(
            folder.resolve("usr/bin/busgauge-agent"),
            "check",
            "--config",
            folder.resolve("etc/busgauge/agent.yml"),
            "--device-type",
            "cpu",
            "--size",
            "1MiB")
        .expect(0);
  }

  @Test
  void theCollectorsPackageServes() throws Exception {
    assertThat(
            Child.run("dpkg-deb", "-X", built("busgauge-collector_.*\\.deb"), folder)
                .expect(0)
                .out())
        .contains("rules.yml", "fleet.json")
        .doesNotContain("jocl");
    try (Child collector =
        Child.start(
            folder.resolve("usr/bin/busgauge-collector"),
            "--config",
            folder.resolve("etc/busgauge/collector.yml"),
            "--data",
            folder,
            "--grpc",
            "127.0.0.1:0",
            "--http",
            "127.0.0.1:0")) {
      collector.awaitLog("listening");
    }
  }

  @Test
  void theTarballRunsFromAPathWithASpace() throws Exception {
    Path home = Files.createDirectories(folder.resolve("my tools"));
    Child.run(
            "tar", "-xzf", built("busgauge-[\\d.]+\\.tar\\.gz"), "--strip-components=1", "-C", home)
        .expect(0);
    assertThat(
            Child.run(
                    home.resolve("bin/busgauge-agent"),
                    "bench",
                    "--profile",
                    "quick",
                    "--device-type",
                    "cpu",
                    "--size",
                    "1MiB")
                .expect(0)
                .out())
        .contains("alloc_host_ptr");
    assertThat(home.resolve("share/systemd/busgauge-agent.service")).exists();
  }

  @Test
  void theSlurmEpilogDrainsOnlyOnAVerdict() throws Exception {
    Path calls = folder.resolve("calls");
    script("scontrol", "[ $1 = show ] || printf '%s\\n' \"$@\" >" + calls);
    Path config = folder.resolve("agent.yml");
    Map<String, String> job =
        Map.of(
            "PATH",
            folder + ":" + Child.HOME.resolve("bin") + ":" + System.getenv("PATH"),
            "BUSGAUGE_CONFIG",
            config.toString(),
            "SLURM_JOB_GPUS",
            "0",
            "SLURMD_NODENAME",
            "n1");
    for (String harmless :
        List.of("device-type: cpu\nsize: 1MiB", "device-type: gpu", "no-such-key: 1")) {
      Files.writeString(config, harmless);
      new Child(job, Child.HOME.resolve("share/slurm/epilog")).finish().expect(0);
      assertThat(calls).doesNotExist();
    }
    Files.writeString(config, "cards: 0000:ff:00.0");
    new Child(job, Child.HOME.resolve("share/slurm/epilog")).finish().expect(0);
    assertThat(calls)
        .content()
        .startsWith("update\nNodeName=n1\nState=DRAIN\nReason=busgauge: no card")
        .contains("0000:ff:00.0");
  }

  @Test
  void theSlurmPrologHoldsOffRunsAndNeverFails() throws Exception {
    Path config = Files.writeString(folder.resolve("agent.yml"), "no-such-key: 1");
    Map<String, String> job =
        Map.of(
            "PATH",
            Child.HOME.resolve("bin") + ":" + System.getenv("PATH"),
            "BUSGAUGE_CONFIG",
            config.toString(),
            "BUSGAUGE_LOCK_FILE",
            folder.resolve("lock").toString(),
            "SLURM_JOB_GPUS",
            "0");
    new Child(job, Child.HOME.resolve("share/slurm/prolog")).finish().refused(0, "no-such-key");
    Files.writeString(config, "every: 5m");
    new Child(job, Child.HOME.resolve("share/slurm/prolog")).finish().expect(0);
    assertThat(folder.resolve("lock.yield")).exists();
  }

  @ParameterizedTest
  @ValueSource(strings = {"agent", "collector"})
  void anRpmIsWholeRunsAndKeepsAnEditedConfiguration(String part) throws Exception {
    String name = "busgauge-" + part;
    Path file = built(name + "-.*\\.rpm").toAbsolutePath();
    Child.run("rpmkeys", "--dbpath", folder.resolve("db"), "--checksig", file).expect(0);
    assertThat(
            Child.run(
                    "rpm", "--dbpath", folder.resolve("db"), "-qp", "--scripts", "--requires", file)
                .expect(0)
                .out())
        .contains("useradd", "systemctl disable", "java-17-headless");
    Child.run("sh", "-c", "cd \"$0\" && rpm2archive - <\"$1\" | tar -xz", folder, file).expect(0);
    assertThat(Child.run(folder.resolve("usr/bin/" + name), "--version").expect(0).out())
        .startsWith(name + " ");
    assertThat(
            Child.run(
                    "rpm",
                    "--dbpath",
                    folder.resolve("db"),
                    "-qp",
                    "--queryformat",
                    "[%{FILENAMES} %{FILEFLAGS:fflags}\\n]",
                    file)
                .out())
        .contains(
            "/etc/busgauge/" + part + ".yml cn\n", "/usr/lib/systemd/system/" + name + ".service");
  }

  private void script(String name, String body) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.setPosixFilePermissions(
        Files.writeString(folder.resolve(name), "#!/bin/sh\n" + body),
        PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  void theUnitHasEveryDeviceFileOfAHeadlessHostMade() throws Exception {
    script("nvidia-modprobe", "echo \"$*\"");
    for (int minor : List.of(0, 2)) {
      Files.writeString(
          Files.createDirectories(
                  folder.resolve("proc/driver/nvidia/gpus/0000:1" + minor + ":00.0"))
              .resolve("information"),
          "Model: \t\t NVIDIA H100\nDevice Minor: \t " + minor + "\nGPU Excluded:\t No\n");
    }
    assertThat(
            new Child(
                    Map.of("PATH", folder + ":" + System.getenv("PATH")),
                    Child.HOME.resolve("libexec/nvidia-devices"),
                    folder.resolve("proc"))
                .finish()
                .expect(0)
                .out())
        .isEqualTo("-c 255\n-c 0\n-c 2\n-u -c 0\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"11.0.25", "1.8.0_432"})
  void anOldJavaIsNamedBeforeItIsStarted(String version) throws Exception {
    script("bin/java", "exit 99");
    Files.writeString(
        folder.resolve("release"), "IMPLEMENTOR=\"Debian\"\nJAVA_VERSION=\"" + version + "\"\n");
    new Child(Map.of("JAVA_HOME", folder.toString()), Child.bin("busgauge-agent"), "doctor")
        .finish()
        .refused(1, "is Java " + version + "; install Java 17");
  }
}
