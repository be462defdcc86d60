<?xml version="1.0" encoding="UTF-8"?>
<testsuite tests="3" skipped="1" errors="1" failures="1" id="0" name="sample" time="0.000641">
<testcase assertions="1" name="passes" time="0.000163">
</testcase>
<testcase assertions="2" name="fails_twice" time="0.000202">
<failure message="failure" type="assertion error"><![CDATA[
ASSERTION FAILURE:
- file   : boost.cc
- line   : 8
- message: wrong total

]]></failure><failure message="failure" type="assertion error"><![CDATA[
ASSERTION FAILURE:
- file   : boost.cc
- line   : 9
- message: wrong count

]]></failure><system-err><![CDATA[Failures detected in:
- test case: fails_twice
- file: boost.cc
- line: 7
]]></system-err>
</testcase>
<testcase assertions="1" classname="inner" name="throws" time="0.000252">
<error message="unexpected exception" type="uncaught exception"><![CDATA[
UNCAUGHT EXCEPTION:
- file: unknown location
- line: 0


EXCEPTION STACK TRACE: --------------
std::runtime_error: no database
-------------------------------------

Last checkpoint:
- message: ""throws" test entry"
- file: boost.cc
- line: 13
]]></error><system-err><![CDATA[Failures detected in:
- test case: inner/throws
- file: boost.cc
- line: 13
]]></system-err>
</testcase>
<testcase assertions="0" classname="inner" name="disabled" time="0">
<skipped/>
<system-out><![CDATA[Test case disabled because of the following chain of decision:
- disabled test unit: 'inner/disabled'
- reason: 'disabled']]></system-out>
</testcase>
</testsuite>