module spokeway.example/rentals

go 1.22
