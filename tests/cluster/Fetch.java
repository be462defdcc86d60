import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Fetch BROKERS TOPIC: prints `PARTITION OFFSET record|other BASE64` for each message, and then
 * `PARTITION OFFSET end ` for each partition. Kafka's console consumer cannot tell when it has all.
 */
public class Fetch {
  public static void main(String[] arguments) {
    Map<String, Object> settings = Map.of(
        "bootstrap.servers", arguments[0],
        "isolation.level", "read_uncommitted",
        "allow.auto.create.topics", "false");
    var bytes = new ByteArrayDeserializer();
    var consumer = new KafkaConsumer<>(settings, bytes, bytes);
    var partitions = consumer.partitionsFor(arguments[1]).stream()
        .map(each -> new TopicPartition(each.topic(), each.partition())).toList();
    consumer.assign(partitions);
    consumer.seekToBeginning(partitions);
    var ends = consumer.endOffsets(partitions);
    var heard = Instant.now();
    while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
      if (heard.plusSeconds(60).isBefore(Instant.now())) throw new IllegalStateException("nothing more comes");
      for (var message : consumer.poll(Duration.ofMillis(100))) {
        heard = Instant.now();
        var content = message.headers().lastHeader("stet") == null
            ? "other " : "record " + Base64.getEncoder().encodeToString(message.value());
        System.out.println(message.partition() + " " + message.offset() + " " + content);
      }
    }
    for (var each : partitions) System.out.println(each.partition() + " " + consumer.position(each) + " end ");
  }
}
