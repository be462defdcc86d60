<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="surefire-test-report.xsd" version="3.0.2" name="RerunTest" time="0.137" tests="9" errors="1" skipped="1" failures="4">
  <testcase name="alwaysFails" classname="RerunTest" time="0.018">
    <failure message="wrong total" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: wrong total
	at RerunTest.alwaysFails(RerunTest.java:16)
]]></failure>
    <rerunFailure message="wrong total" type="java.lang.AssertionError">
      <stackTrace><![CDATA[java.lang.AssertionError: wrong total
	at RerunTest.alwaysFails(RerunTest.java:16)
]]></stackTrace>
    </rerunFailure>
    <rerunFailure message="wrong total" type="java.lang.AssertionError">
      <stackTrace><![CDATA[java.lang.AssertionError: wrong total
	at RerunTest.alwaysFails(RerunTest.java:16)
]]></stackTrace>
    </rerunFailure>
  </testcase>
  <testcase name="passes" classname="RerunTest" time="0.0"/>
  <testcase name="failsOnce" classname="RerunTest" time="0.003">
    <flakyFailure message="first run" type="java.lang.AssertionError">
      <stackTrace><![CDATA[java.lang.AssertionError: first run
	at RerunTest.failsOnce(RerunTest.java:12)
]]></stackTrace>
    </flakyFailure>
  </testcase>
  <testcase name="throwsOnce" classname="RerunTest" time="0.0">
    <flakyError message="first run" type="java.lang.IllegalStateException">
      <stackTrace><![CDATA[java.lang.IllegalStateException: first run
	at RerunTest.throwsOnce(RerunTest.java:14)
]]></stackTrace>
    </flakyError>
  </testcase>
  <testcase name="ignored" classname="RerunTest" time="0.0">
    <skipped/>
  </testcase>
</testsuite>