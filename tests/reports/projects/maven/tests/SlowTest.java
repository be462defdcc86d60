import static org.junit.Assert.fail;

import org.junit.Test;

public class SlowTest {
  @Test public void sleeps() throws Exception { Thread.sleep(1050); }

  @Test public void größe() { fail("\u001b[31m5 € < 6 €\u001b[0m"); }
}
