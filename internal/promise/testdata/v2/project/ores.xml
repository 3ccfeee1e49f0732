<ores>
  <ore key="coal" label="Coal" price="2"/>
  <ore key="slag" label="Slag" price="0"/>
</ores>
