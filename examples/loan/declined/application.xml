<Application>
  <Name>Applicant B</Name>
  <SSN>000-65-4321</SSN>
  <Income>65000</Income>
</Application>
