package busgauge.exposition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class LabelSetTest {
  private static String text(LabelSet labels) {
    byte[] buffer = new byte[1024];
    return new String(buffer, 0, labels.copyTo(buffer, 0), UTF_8);
  }

  @Test
  void setsJoinInOrder() {
    assertThat(
            text(
                LabelSet.of("a", "1")
                    .and(LabelSet.of("b", "2").and("c", "3"))
                    .andSite(Map.of("job", "4"))))
        .isEqualTo("a=\"1\",b=\"2\",c=\"3\",label_job=\"4\"");
  }

  @Property(seed = "1", tries = 300)
  void noValueCanEndItsQuotesOrItsLine(
      @ForAll @Chars({'"', '\\', '\n', 'n', '}', ',', 'é'}) @StringLength(max = 12) String value) {
    Matcher label =
        Pattern.compile("host=\"((?:[^\"\\\\\n]|\\\\.)*)\"")
            .matcher(text(LabelSet.of("host", value)));
    assertThat(label.matches()).isTrue();
    assertThat(label.group(1).translateEscapes()).isEqualTo(value);
  }
}
