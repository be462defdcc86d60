<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="4" failures="1" disabled="1" errors="0" time="0" timestamp="2026-12-25T19:41:40.979" name="AllTests">
  <testsuite name="Bill" tests="4" failures="1" disabled="1" skipped="1" errors="0" time="0" timestamp="2026-12-25T19:41:40.979">
    <testcase name="Passes" file="gtest.cc" line="3" status="run" result="completed" time="0" timestamp="2026-12-25T19:41:40.979" classname="Bill" />
    <testcase name="Fails" file="gtest.cc" line="4" status="run" result="completed" time="0" timestamp="2026-12-25T19:41:40.979" classname="Bill">
      <failure message="gtest.cc:4&#x0A;Failed&#x0A;wrong total" type=""><![CDATA[gtest.cc:4
Failed
wrong total]]></failure>
    </testcase>
    <testcase name="Skips" file="gtest.cc" line="5" status="run" result="skipped" time="0" timestamp="2026-12-25T19:41:40.979" classname="Bill">
      <skipped message="gtest.cc:5&#x0A;not yet"><![CDATA[gtest.cc:5
not yet]]></skipped>
    </testcase>
    <testcase name="DISABLED_NeverRuns" file="gtest.cc" line="6" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="Bill" />
  </testsuite>
</testsuites>
