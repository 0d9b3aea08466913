package busgauge.collector.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.service.ServiceException;
import io.grpc.Status;
import java.util.List;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;

class RepliesTest {
  @Test
  void onlyARefusalIsTheCallersMistake() {
    assertThat(Replies.status(ServiceException.invalid("too long")))
        .extracting(Status::getCode, Status::getDescription)
        .containsExactly(Status.Code.INVALID_ARGUMENT, "too long");
    for (RuntimeException bug :
        List.of(new IllegalArgumentException("detail"), new NoSuchElementException("detail"))) {
      assertThat(Replies.status(bug))
          .extracting(Status::getCode, Status::getDescription)
          .containsExactly(Status.Code.INTERNAL, "it failed; see its log");
    }
  }
}
