module github.com/basalt/basalt/internal/browsertest

go 1.26.0

require (
	github.com/chromedp/chromedp v0.24.8
	github.com/basalt/basalt v0.0.0
)

replace github.com/basalt/basalt => ../..
