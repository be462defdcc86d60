<?xml version="1.0" encoding="UTF-8"?>
<testsuite tests="1" skipped="3" errors="0" failures="0" id="0" name="sample" time="0.000176">
<testcase assertions="1" name="passes" time="0.000164">
</testcase>
<testcase assertions="0" name="fails_twice" time="0">
<skipped/>
<system-out><![CDATA[Test case disabled because of the following chain of decision:
- disabled test unit: 'fails_twice'
- reason: 'disabled']]></system-out>
</testcase>
<testcase assertions="0" classname="inner" name="throws" time="0">
<skipped/>
<system-out><![CDATA[Test case disabled because of the following chain of decision:
- disabled test unit: 'inner/throws'
- disabled test unit: 'inner'
- reason: 'disabled']]></system-out>
</testcase>
<testcase assertions="0" classname="inner" name="disabled" time="0">
<skipped/>
<system-out><![CDATA[Test case disabled because of the following chain of decision:
- disabled test unit: 'inner/disabled'
- disabled test unit: 'inner'
- reason: 'disabled']]></system-out>
</testcase>
</testsuite>