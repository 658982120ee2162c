"""Pure: a document, rules, project facts and today's date go in; findings and fixes come out. Names no SDK."""
