package busgauge.kernels.opencl;

import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static busgauge.v1.DeviceType.DEVICE_TYPE_GPU;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.CL_DEVICE_EXTENSIONS;
import static org.jocl.CL.CL_DEVICE_NAME;
import static org.jocl.CL.CL_DEVICE_TYPE;
import static org.jocl.CL.CL_DEVICE_TYPE_GPU;
import static org.jocl.CL.CL_DEVICE_VENDOR_ID;

import busgauge.v1.Card;
import busgauge.v1.DeviceType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jocl.Pointer;
import org.junit.jupiter.api.Test;

class IdentityTest {
  private static Info driver(String extensions, int vendor, Map<Integer, byte[]> more) {
    Map<Integer, byte[]> answers = new HashMap<>(more);
    answers.put(CL_DEVICE_EXTENSIONS, extensions.getBytes(UTF_8));
    answers.put(CL_DEVICE_NAME, "gfx1031\0".getBytes(UTF_8));
    answers.put(CL_DEVICE_VENDOR_ID, ints(vendor));
    answers.put(CL_DEVICE_TYPE, ints((int) CL_DEVICE_TYPE_GPU));
    return new Info() {
      @Override
      public void query(int name, long size, Pointer value, long[] returned) {
        throw new AssertionError("answered by bytes()");
      }

      @Override
      public Optional<ByteBuffer> bytes(int name) {
        return Optional.ofNullable(answers.get(name))
            .map(value -> ByteBuffer.wrap(value).order(ByteOrder.nativeOrder()));
      }
    };
  }

  private static byte[] ints(int... values) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * values.length).order(ByteOrder.nativeOrder());
    bytes.asIntBuffer().put(values);
    return bytes.array();
  }

  private static Device device(String platform, String pci, DeviceType type, int vendor) {
    return new Device(
        null,
        null,
        Card.newBuilder()
            .setPlatform(platform)
            .setPci(pci)
            .setType(type)
            .setVendorId(vendor)
            .build());
  }

  @Test
  void spellsAnNvidiaCardAsItsOwnToolsDo() {
    Card card =
        Identity.read(
            driver(
                "cl_khr_pci_bus_info cl_khr_device_uuid",
                0x10de,
                Map.of(
                    0x410F,
                    ints(0, 0xca, 6, 0),
                    0x106A,
                    HexFormat.of().parseHex("3712d89800112233445566778899aabb"))),
            "NVIDIA CUDA");
    assertThat(card.getPci()).isEqualTo("0000:ca:06.0");
    assertThat(card.getUuid()).isEqualTo("GPU-3712d898-0011-2233-4455-66778899aabb");
  }

  @Test
  void readsAnAmdCardsTopologyAndBoardName() {
    byte[] topology = new byte[24];
    topology[21] = (byte) 0xc3;
    Card card =
        Identity.read(
            driver(
                "cl_amd_device_attribute_query",
                0x1002,
                Map.of(0x4037, topology, 0x4038, "Radeon RX 6700 XT\0".getBytes(UTF_8))),
            "AMD");
    assertThat(List.of(card.getPci(), card.getName(), card.getUuid()))
        .containsExactly("0000:c3:00.0", "Radeon RX 6700 XT", "");
  }

  @Test
  void listsACardOnceUnderItsMakersDriver() {
    List<Device> found =
        List.of(
            device("Clover", "", DEVICE_TYPE_GPU, 0x1002),
            device("rusticl", "0000:03:00.0", DEVICE_TYPE_GPU, 0x1002),
            device("Portable Computing Language", "", DEVICE_TYPE_CPU, 1),
            device("Portable Computing Language", "", DEVICE_TYPE_CPU, 1),
            device("AMD", "0000:03:00.0", DEVICE_TYPE_GPU, 0x1002));
    assertThat(Devices.onceEach(found))
        .extracting(device -> device.card().getPci() + " " + device.card().getPlatform().charAt(0))
        .containsExactly("0000:03:00.0 A", "cpu0 P", "cpu1 P");
  }
}
