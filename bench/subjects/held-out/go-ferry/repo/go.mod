module skerrowsound.example/crossings

go 1.22
