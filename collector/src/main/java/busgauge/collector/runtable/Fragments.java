package busgauge.collector.runtable;

import static java.util.Comparator.comparingLong;

import busgauge.v1.Run;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.ExtensionRegistryLite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stretches of adjacent rows of one run, to be read back by time, host and address. Beyond a fixed
 * number of rows they go to sorted temporary files, so a table may be far larger than the heap.
 */
final class Fragments implements AutoCloseable {
  /** Part of a run, and the line that its first row is on. */
  record Fragment(Run run, long line) {}

  private static final Comparator<Fragment> ORDER =
      comparingLong((Fragment fragment) -> fragment.run().getTimeUnixMillis())
          .thenComparing(fragment -> fragment.run().getHost())
          .thenComparing(fragment -> fragment.run().getCard().getPci())
          .thenComparingLong(Fragment::line);

  private final int rowsInMemory;
  private final List<Fragment> held = new ArrayList<>();
  private final List<FileChannel> files = new ArrayList<>();
  private int heldRows;

  Fragments(int rowsInMemory) {
    this.rowsInMemory = rowsInMemory;
  }

  void add(Run run, long line) throws IOException {
    held.add(new Fragment(run, line));
    heldRows += 1 + run.getMeasurementsCount();
    if (heldRows > rowsInMemory) {
      spill();
    }
  }

  /** One at a time: each call rewinds the files. */
  Iterator<Fragment> inOrder() throws IOException {
    held.sort(ORDER);
    List<Iterator<Fragment>> parts = new ArrayList<>(List.of(held.iterator()));
    for (FileChannel file : files) {
      parts.add(read(CodedInputStream.newInstance(Channels.newInputStream(file.position(0)))));
    }
    return Iterators.mergeSorted(parts, ORDER);
  }

  private void spill() throws IOException {
    FileChannel file =
        FileChannel.open(
            Files.createTempFile("busgauge", ".rows"),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    files.add(file);
    held.sort(ORDER);
    CodedOutputStream out = CodedOutputStream.newInstance(Channels.newOutputStream(file), 1 << 16);
    for (Fragment fragment : held) {
      out.writeInt64NoTag(fragment.line());
      out.writeMessageNoTag(fragment.run());
    }
    out.flush();
    held.clear();
    heldRows = 0;
  }

  private static Iterator<Fragment> read(CodedInputStream in) {
    return new AbstractIterator<>() {
      @Override
      protected @Nullable Fragment computeNext() {
        try {
          if (in.isAtEnd()) {
            return endOfData();
          }
          long line = in.readInt64();
          return new Fragment(
              in.readMessage(Run.parser(), ExtensionRegistryLite.getEmptyRegistry()), line);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    };
  }

  @Override
  public void close() throws IOException {
    for (FileChannel file : files) {
      file.close();
    }
  }
}
