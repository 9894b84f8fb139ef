first: file
second: file
third: file
fourth: file
