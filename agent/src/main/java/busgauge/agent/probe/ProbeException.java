package busgauge.agent.probe;

import static busgauge.probe.Problem.PROBLEM_ERROR;
import static busgauge.probe.Problem.PROBLEM_NO_LOADER;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_UNSUPPORTED;

import busgauge.probe.Failure;
import busgauge.probe.Problem;
import busgauge.v1.RunStatus;

/** A probe gave no answer, or answered that it could not do what was asked. */
public final class ProbeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final RunStatus status;
  private final Problem problem;

  ProbeException(RunStatus status, String detail) {
    super(detail);
    this.status = status;
    problem = PROBLEM_ERROR;
  }

  ProbeException(Failure failure) {
    super(
        failure.getProblem() == PROBLEM_NO_LOADER
            ? "no OpenCL loader (libOpenCL.so.1): install ocl-icd-libopencl1 on Debian or Ubuntu,"
                + " ocl-icd on Fedora or RHEL ("
                + failure.getMessage()
                + ")"
            : failure.getMessage());
    problem = failure.getProblem();
    status =
        switch (problem) {
          case PROBLEM_UNSUPPORTED, PROBLEM_NO_LOADER -> RUN_STATUS_UNSUPPORTED;
          case PROBLEM_CORRUPT -> RUN_STATUS_CORRUPT;
          default -> RUN_STATUS_FAILED;
        };
  }

  /** What a run that ends this way is recorded as. */
  public RunStatus status() {
    return status;
  }

  public Problem problem() {
    return problem;
  }

  public String detail() {
    return String.valueOf(getMessage());
  }
}
