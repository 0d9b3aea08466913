package busgauge.cli;

import static java.util.stream.Collectors.joining;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a flat YAML mapping. Values stay as typed, so {@code 580.10} never becomes 580.1. */
final class ConfigFile {
  private static final int MOST_BYTES = 1 << 20;

  /** A list's items are joined with commas, as on the command line. */
  record Entry(String value, int line) {}

  private ConfigFile() {}

  /** Throws IllegalArgumentException with a message that names the file, the line and the cause. */
  static Map<String, Entry> read(Path file, Set<String> knownKeys) {
    Node root = parse(file);
    if (root == null || root.getTag().equals(Tag.NULL)) {
      return Map.of();
    }
    if (!(root instanceof MappingNode mapping)) {
      throw wrong(file, root, "expected lines of the form 'key: value'");
    }
    Map<String, Entry> entries = new HashMap<>();
    for (NodeTuple pair : mapping.getValue()) {
      String typed = text(file, pair.getKeyNode());
      String key = typed.toLowerCase(Locale.ROOT).replaceAll("[_ ]", "-").replaceFirst("^--", "");
      if (!knownKeys.contains(key)) {
        throw wrong(
            file,
            pair.getKeyNode(),
            "unknown key '" + typed + "'; the keys are " + String.join(", ", knownKeys));
      }
      Node value = pair.getValueNode();
      if (value.getTag().equals(Tag.NULL)) {
        throw wrong(file, pair.getKeyNode(), "'" + typed + "' has no value");
      }
      String joined =
          value instanceof SequenceNode list
              ? list.getValue().stream().map(item -> text(file, item)).collect(joining(","))
              : key.equals("labels") && value instanceof MappingNode labels
                  ? labels.getValue().stream()
                      .map(
                          label ->
                              text(file, label.getKeyNode())
                                  + "="
                                  + text(file, label.getValueNode()))
                      .collect(joining(","))
                  : text(file, value);
      Entry earlier = entries.put(key, new Entry(joined, line(pair.getKeyNode())));
      if (earlier != null) {
        throw wrong(
            file, pair.getKeyNode(), "'" + typed + "' is already set on line " + earlier.line());
      }
    }
    return entries;
  }

  private static @Nullable Node parse(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] content = in.readNBytes(MOST_BYTES + 1);
      if (content.length > MOST_BYTES) {
        throw new IOException("it exceeds the limit of " + MOST_BYTES + " bytes");
      }
      return new Yaml().compose(new UnicodeReader(new ByteArrayInputStream(content)));
    } catch (MarkedYAMLException e) {
      throw new IllegalArgumentException(
          file
              + ", line "
              + (e.getProblemMark().getLine() + 1)
              + ": not valid YAML: "
              + e.getProblem(),
          e);
    } catch (IOException | YAMLException e) {
      throw new IllegalArgumentException(
          "cannot read config file " + file + ": " + CommandFailure.reason(e), e);
    }
  }

  private static String text(Path file, Node node) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue().strip();
    }
    throw wrong(file, node, "expected a value or a list of values; settings do not nest");
  }

  private static int line(Node node) {
    return node.getStartMark().getLine() + 1;
  }

  private static IllegalArgumentException wrong(Path file, Node node, String cause) {
    return new IllegalArgumentException(file + ", line " + line(node) + ": " + cause);
  }
}
