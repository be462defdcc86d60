<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="passes # SKIP is only its name" time="0.001522" classname="test"/>
	<testcase name="is skipped" time="0.000151" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<testcase name="is a known fault" time="0.000330" classname="test" failure="as expected">
		<skipped type="todo" message="true"/>
		<failure type="testCodeFailure" message="as expected">
[Error [ERR_TEST_FAILURE]: as expected] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: as expected
      at TestContext.&lt;anonymous> (/project/node/mixed.js:6:9)
}
		</failure>
	</testcase>
	<testsuite name="outer" time="0.002395" disabled="0" errors="0" tests="2" failures="1" skipped="0" hostname="localhost">
		<testcase name="passes" time="0.001271" classname="test"/>
		<testsuite name="inner" time="0.000690" disabled="0" errors="0" tests="2" failures="1" skipped="0" hostname="localhost">
			<testcase name="passes too" time="0.000200" classname="test"/>
			<testcase name="fails" time="0.000133" classname="test" failure="5 € &lt; 6 €ok 7 - only textBail out! only text">
				<failure type="testCodeFailure" message="5 € &lt; 6 €ok 7 - only textBail out! only text">
[Error [ERR_TEST_FAILURE]: 5 € &lt; 6 €
ok 7 - only text
Bail out! only text] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: 5 € &lt; 6 €
  ok 7 - only text
  Bail out! only text
      at TestContext.&lt;anonymous> (/project/node/mixed.js:14:13)
}
				</failure>
			</testcase>
		</testsuite>
	</testsuite>
	<!-- tests 6 -->
	<!-- suites 2 -->
	<!-- pass 3 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 253.21827 -->
</testsuites>
