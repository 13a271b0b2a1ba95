<comps>
  <group>
    <id>letters</id>
    <name>Greek Letters</name>
    <packagelist><packagereq type="mandatory">gamma</packagereq></packagelist>
  </group>
</comps>
