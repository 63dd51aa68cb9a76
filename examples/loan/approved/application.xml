<Application>
  <Name>Applicant A</Name>
  <SSN>000-12-3456</SSN>
  <Income>40000</Income>
</Application>
