package busgauge.collector.options;

import busgauge.cli.CommandLineProgram;
import busgauge.format.Units;
import picocli.CommandLine.ITypeConverter;

/** Reads {@code 10%} or {@code 0.1}. */
public final class ShareConverter implements ITypeConverter<Double> {
  @Override
  public Double convert(String text) throws Exception {
    return CommandLineProgram.converter(Units::parseShare).convert(text);
  }
}
