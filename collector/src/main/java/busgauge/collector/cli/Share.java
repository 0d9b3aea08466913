package busgauge.collector.cli;

import busgauge.console.Program;
import busgauge.words.Units;
import picocli.CommandLine.ITypeConverter;

/** Reads {@code 10%} or {@code 0.1}. */
final class Share implements ITypeConverter<Double> {
  @Override
  public Double convert(String text) throws Exception {
    return Program.converter(Units::parseShare).convert(text);
  }
}
