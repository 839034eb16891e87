// Package browsertest tests the inspector's page in headless Chromium. It is a module of its own, so that the
// library does not depend on chromedp.
package browsertest
