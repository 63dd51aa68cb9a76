"""The Business Rules Language of BizTalk and Azure Logic Apps, to the rule model and back."""
