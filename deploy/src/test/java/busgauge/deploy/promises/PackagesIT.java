package busgauge.deploy.promises;

import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Child;
import busgauge.io.KernelFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
  }

  @Test
  void theSlurmEpilogDrainsOnlyOnAVerdict() throws Exception {
    Path calls = folder.resolve("calls");
    Files.setPosixFilePermissions(
        Files.writeString(
            folder.resolve("scontrol"),
            "#!/bin/sh\n[ $1 = show ] || printf '%s\\n' \"$@\" >" + calls),
        PosixFilePermissions.fromString("rwx------"));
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
}
