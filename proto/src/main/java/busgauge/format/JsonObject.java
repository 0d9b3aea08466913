package busgauge.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One line of {@code --json} output. Whatever is unknown, an empty string or NaN, becomes null. */
public final class JsonObject {
  private static final JSON WRITER = JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES);

  private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

  /** Takes a string, number or boolean, another object, a list of those, or a map of strings. */
  @CanIgnoreReturnValue
  public JsonObject put(String name, @Nullable Object value) {
    fields.put(name, plain(value));
    return this;
  }

  /** For an optional field of a message. */
  @CanIgnoreReturnValue
  public JsonObject put(String name, boolean known, Object value) {
    return put(name, known ? value : null);
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof JsonObject object) {
      return object.fields;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(JsonObject::plain).toList();
    }
    boolean unknown =
        "".equals(value) || (value instanceof Double number && !Double.isFinite(number));
    return unknown ? null : value;
  }

  @Override
  public String toString() {
    try {
      return WRITER.asString(fields);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes one JSON array, an object at a time. */
  public static void writeArray(Stream<JsonObject> objects, OutputStream out) throws IOException {
    String before = "[";
    for (Iterator<JsonObject> each = objects.iterator(); each.hasNext(); before = ",\n") {
      out.write((before + each.next()).getBytes(UTF_8));
    }
    out.write((before.equals("[") ? "[]\n" : "]\n").getBytes(UTF_8));
  }
}
