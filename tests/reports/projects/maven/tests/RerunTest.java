import static org.junit.Assert.fail;

import org.junit.Ignore;
import org.junit.Test;

public class RerunTest {
  static int failures;
  static int errors;

  @Test public void passes() {}

  @Test public void failsOnce() { if (failures++ == 0) fail("first run"); }

  @Test public void throwsOnce() { if (errors++ == 0) throw new IllegalStateException("first run"); }

  @Test public void alwaysFails() { fail("wrong total"); }

  @Test @Ignore public void ignored() {}
}
