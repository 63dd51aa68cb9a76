<Property>
  <Price>225000</Price>
</Property>
