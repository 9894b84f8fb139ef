tag: "1"
first: chart
second: chart
third: chart
fourth: chart
