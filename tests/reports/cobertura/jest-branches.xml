<?xml version="1.0" ?>
<!DOCTYPE coverage SYSTEM "http://cobertura.sourceforge.net/xml/coverage-04.dtd">
<coverage lines-valid="4" lines-covered="3" line-rate="0.75" branches-valid="2" branches-covered="1" branch-rate="0.5" timestamp="1798225910485" complexity="0" version="0.1">
  <sources>
    <source>/project/jest</source>
  </sources>
  <packages>
    <package name="main" line-rate="0.75" branch-rate="0.5">
      <classes>
        <class name="sign.js" filename="sign.js" line-rate="0.75" branch-rate="0.5">
          <methods>
            <method name="(anonymous_0)" hits="2" signature="()V">
              <lines>
                <line number="1" hits="2"/>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="1" hits="1" branch="false"/>
            <line number="2" hits="2" branch="true" condition-coverage="50% (1/2)"/>
            <line number="3" hits="0" branch="false"/>
            <line number="5" hits="2" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
  </packages>
</coverage>
