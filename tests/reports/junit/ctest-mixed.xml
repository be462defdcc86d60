<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="5"
	failures="2"
	disabled="1"
	skipped="1"
	hostname=""
	time="1"
	timestamp="2026-12-25T19:41:35"
	>
	<testcase name="passes" classname="passes" time="0.00418681" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="fails" classname="fails" time="0.00777147" status="fail">
		<failure message=""/>
		<system-out>[NON-XML-CHAR-0x1B][31mwrong total[NON-XML-CHAR-0x1B][0m
</system-out>
	</testcase>
	<testcase name="hangs" classname="hangs" time="1.00767" status="fail">
		<failure message=""/>
		<system-out></system-out>
	</testcase>
	<testcase name="skips" classname="skips" time="0.00401437" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<system-out></system-out>
	</testcase>
	<testcase name="disabled" classname="disabled" time="0" status="disabled">
		<system-out>Disabled</system-out>
	</testcase>
</testsuite>
