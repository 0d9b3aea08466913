package busgauge.deploy.whole;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.client.Secret;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Stored;
import busgauge.collector.rig.Wait;
import busgauge.io.KernelFiles;
import com.google.common.base.Joiner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The shipped scripts under a real Slurm of one node, on loopback. It needs root. */
@EnabledIfSystemProperty(named = "slow", matches = "true")
class SlurmIT {
  private static final Path SCRIPTS = Child.HOME.resolve("share/slurm");

  @TempDir Path folder;
  private Map<String, String> environment;

  private Result run(Object... command) throws IOException {
    return new Child(environment, command).finish();
  }

  private String node() throws IOException {
    return run("sinfo", "--noheader", "--nodes=n1", "--partition=all", "--format=%t %E")
        .out()
        .strip();
  }

  private String afterAHealthCheck(String settings) throws IOException {
    configure(settings);
    run(SCRIPTS.resolve("health-check"));
    return node();
  }

  private void configure(String settings) throws IOException {
    Files.writeString(
        folder.resolve("agent.yml"),
        "size: 1MiB\nquiet-wait: 1ms\nhost: n1\nstate: "
            + folder.resolve("state")
            + "\nlock-file: "
            + folder.resolve("lock")
            + "\ngate: "
            + SCRIPTS.resolve("gate")
            + "\n"
            + settings);
  }

  private void prepare() throws IOException {
    environment =
        Map.of(
            "SLURM_CONF",
            folder.resolve("slurm.conf").toString(),
            "SLURMD_NODENAME",
            "n1",
            "BUSGAUGE_CONFIG",
            folder.resolve("agent.yml").toString(),
            "PATH",
            Child.HOME.resolve("bin") + ":" + System.getenv("PATH"));
    // Slurm gives its scripts no environment.
    Path epilog =
        Files.writeString(
            folder.resolve("epilog"),
            "#!/bin/sh\nexport "
                + Joiner.on(' ').withKeyValueSeparator('=').join(environment)
                + "\n"
                + SCRIPTS.resolve("epilog")
                + "\necho >>"
                + folder.resolve("epilogs")
                + "\n");
    Files.setPosixFilePermissions(epilog, PosixFilePermissions.fromString("rwx------"));
    Files.setPosixFilePermissions(
        Files.writeString(folder.resolve("key"), Secret.random().reveal()),
        PosixFilePermissions.fromString("r--------"));
    Files.writeString(folder.resolve("gres.conf"), "Name=gpu File=/dev/null\n");
    Files.writeString(
        folder.resolve("slurm.conf"),
        String.join(
                "\n",
                "ClusterName=lab",
                "SlurmctldHost=" + KernelFiles.hostName().replaceFirst("\\..*", "") + "(127.0.0.1)",
                "SlurmctldPort=" + Child.freePort(),
                "SlurmdPort=" + Child.freePort(),
                "CommunicationParameters=NoInAddrAny,NoCtldInAddrAny",
                "SlurmUser=root",
                "AuthInfo=socket=@/munge",
                "StateSaveLocation=@",
                "SlurmdSpoolDir=@",
                "SlurmctldPidFile=@/ctld.pid",
                "SlurmdPidFile=@/d.pid",
                "ProctrackType=proctrack/linuxproc",
                "SelectType=select/cons_tres",
                "SlurmdParameters=config_overrides",
                "MessageTimeout=2",
                "GresTypes=gpu",
                "PrivateData=jobs",
                "Epilog=@/epilog",
                "NodeName=n1 NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:1",
                "NodeName=n2 NodeAddr=127.0.0.1 Port=1 CPUs=2 Gres=gpu:1",
                "PartitionName=all Nodes=n1 Default=YES",
                "PartitionName=other Nodes=n2")
            .replace("@", folder.toString()));
  }

  @Test
  void drainsOnlyOnAVerdictResumesOnlyItsOwnAndHandsItsRunsToTheCollector() throws Exception {
    prepare();
    String good = "device-type: cpu";
    String bad = "cards: 0000:ff:00.0";
    configure(good);
    assertThat(run(SCRIPTS.resolve("gate")).expect(1).out()).contains("does not answer");
    try (Child munge =
            Child.start(
                    Child.find("munged"),
                    "--foreground",
                    "--force",
                    "--key-file=" + folder.resolve("key"),
                    "--socket=" + folder.resolve("munge"),
                    "--pid-file=" + folder.resolve("munge.pid"),
                    "--seed-file=" + folder.resolve("seed"))
                .awaitLog("Created");
        Child controller = new Child(environment, Child.find("slurmctld"), "-D");
        Child daemon = new Child(environment, Child.find("slurmd"), "-D", "-N", "n1")) {
      Wait.until(
          () ->
              node().equals("idle none")
                  || !munge.isAlive()
                  || !controller.isAlive()
                  || !daemon.isAlive());
      theGateSeesAJobThatPrivateDataHides();
      assertThat(afterAHealthCheck("device-type: gpu"))
          .as("a node with no GPU")
          .isEqualTo("idle none");
      assertThat(afterAHealthCheck(bad)).startsWith("drain busgauge: no card");
      // Slurm adds a star until the node has answered it again.
      assertThat(afterAHealthCheck(good)).matches("idle\\*? none");

      drainsForBandwidthOnlyUpToTheLimit();

      run("scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=new fans").expect(0);
      assertThat(List.of(afterAHealthCheck(bad), afterAHealthCheck(good)))
          .allMatch(state -> state.matches("drain\\*? new fans"));
      run("scontrol", "update", "NodeName=n1", "State=RESUME").expect(0);

      assertThat(
              run("srun", "--gres=gpu:1", Child.bin("busgauge-agent"), "check", "--detailed-exit")
                  .expect(4)
                  .out())
          .contains("a Slurm job has this node");
      Wait.until(() -> Files.exists(folder.resolve("epilogs")));
      Files.delete(folder.resolve("state/passed"));
      for (int job = 2; job <= 3; job++) {
        int epilogs = job;
        run("srun", "--gres=gpu:1", "true").expect(0);
        Wait.until(() -> Files.size(folder.resolve("epilogs")) == epilogs);
      }
    }
    try (Lab lab = new Lab(Lab.sqlite(folder))) {
      lab.pass(Duration.between(lab.now(), Instant.now()));
      run(
              Child.bin("busgauge-agent"),
              "run",
              "--once",
              "--profile",
              "quick",
              "--gate",
              "false",
              "--collector",
              lab.route(null).address())
          .expect(0);
      // Two health checks, and the one epilog that found no recent pass.
      assertThat(Stored.runs(lab.route(null)))
          .filteredOn(run -> run.getStatus() == RUN_STATUS_MEASURED)
          .hasSize(3);
    }
  }

  /** The agent is stood in for, since PoCL's figures are too unsteady to fail a check on cue. */
  private String afterAVerdict(String verdict) throws IOException {
    Path agent =
        Files.writeString(
            Files.createDirectories(folder.resolve("bin")).resolve("busgauge-agent"),
            "#!/bin/sh\necho '" + verdict + "'\nexit 1\n");
    Files.setPosixFilePermissions(agent, PosixFilePermissions.fromString("rwx------"));
    return run(
                "env",
                "PATH=" + agent.getParent() + ":" + System.getenv("PATH"),
                SCRIPTS.resolve("health-check"))
            .out()
        + node();
  }

  private void drainsForBandwidthOnlyUpToTheLimit() throws IOException {
    String slow =
        "busgauge: 0000:17:00.0 host_to_device 48.00 GB/s is 11% below its baseline 54.00";
    assertThat(afterAVerdict(slow)).matches("drain.* " + slow);
    run("scontrol", "update", "NodeName=n1", "State=RESUME").expect(0);
    run("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=" + slow).expect(0);
    assertThat(afterAVerdict(slow))
        .contains("n1 stays in service")
        .containsPattern("idle\\*? none");
    assertThat(afterAVerdict("busgauge: 0000:17:00.0 corrupt: wrong data")).startsWith("drain");
    run("scontrol", "update", "NodeName=n1", "State=RESUME").expect(0);
  }

  private void theGateSeesAJobThatPrivateDataHides() throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    List<Object> gate =
        List.of(
            "setpriv",
            "--reuid=65534",
            "--regid=65534",
            "--clear-groups",
            "sh",
            Files.copy(SCRIPTS.resolve("gate"), folder.resolve("gate")));
    run(gate).expect(0);
    assertThat(run("srun", gate).expect(1).out()).contains("a Slurm job has this node");
    Wait.until(() -> Files.deleteIfExists(folder.resolve("epilogs")));
    Wait.until(() -> run(gate).out().isEmpty());
  }
}
