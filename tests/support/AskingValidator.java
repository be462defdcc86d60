import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;

/**
 * Has a broker take an OAUTHBEARER token if the JAAS option `url`, with the token after it, gives 200.
 * The broker ends that connection at the Unix time in the header `Expiry`.
 */
public class AskingValidator implements AuthenticateCallbackHandler {
  private String url;

  @Override
  public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> entries) {
    url = (String) entries.get(0).getOptions().get("url");
  }

  @Override
  public void handle(Callback[] callbacks) throws IOException, UnsupportedCallbackException {
    for (Callback each : callbacks) {
      if (!(each instanceof OAuthBearerValidatorCallback asked)) throw new UnsupportedCallbackException(each);
      var call = (HttpURLConnection) URI.create(url + asked.tokenValue()).toURL().openConnection(Proxy.NO_PROXY);
      if (call.getResponseCode() == 200) {
        long expiry = call.getHeaderFieldLong("Expiry", 0) * 1000;
        asked.token(new BasicOAuthBearerToken(asked.tokenValue(), Set.of(), expiry, "stet", null));
      } else {
        asked.error("invalid_token", null, null);
      }
      call.disconnect();
    }
  }

  @Override
  public void close() {}

  /** Compiles this file, which it is given, into a folder. Debian's JRE has the compiler, but no javac. */
  public static void main(String[] arguments) {
    System.exit(javax.tools.ToolProvider.getSystemJavaCompiler()
        .run(null, null, null, "-proc:none", "-d", arguments[1], arguments[0]));
  }
}
