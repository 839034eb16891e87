package browsertest

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

var shots = flag.String("shots", "", "write screenshots to this `folder`")

// browser is a tab with the inspector in it.
type browser struct {
	testing.TB
	ctx   context.Context
	close func()
}

func launch(tb testing.TB) *browser {
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.DisableGPU,
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true))
	ctx, stopAllocator := chromedp.NewExecAllocator(ctx, options...)
	ctx, stopTab := chromedp.NewContext(ctx)
	b := &browser{tb, ctx, func() { stopTab(); stopAllocator(); stop() }}
	tb.Cleanup(b.close)
	b.do(chromedp.EmulateViewport(1280, 760))
	return b
}

func open(tb testing.TB, url string) *browser {
	b := launch(tb)
	b.do(chromedp.Navigate(url))
	b.eval(`window.errors = []; for (const kind of ['error', 'unhandledrejection', 'securitypolicyviolation']) addEventListener(kind, e => errors.push(e.message ?? String(e.reason ?? e.blockedURI)))`)
	b.until(`document.querySelector('#picture').dataset.step`)
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	require.NoError(b, chromedp.Do(b.ctx, steps...))
}

func (b *browser) eval(script string) string {
	b.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String(eval("+quote(script)+"))"))
	require.NoError(b, err, script)
	return text
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func (b *browser) until(condition string) {
	b.Helper()
	for start := time.Now(); b.eval("Boolean("+condition+")") != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			b.shoot("failure")
			b.Fatalf("never: %s\n%s\n%s", condition, b.eval("errors"), b.eval(`[...document.querySelectorAll("header, footer, aside, #message")].map(e => e.innerText.replaceAll("\n", " ")).join("\n")`))
		}
	}
}

func element(selector string) string { return "document.querySelector(" + quote(selector) + ")" }

// sees waits for an element to have a text.
func (b *browser) sees(selector, text string) {
	b.Helper()
	b.until(element(selector) + "?.innerText.includes(" + quote(text) + ")")
}

func (b *browser) seesStep(step int) {
	b.Helper()
	b.until(fmt.Sprintf("%s.innerText === '%d' && %s.dataset.step === '%[2]d'", element("#number"), step, element("#picture")))
}

// click uses the mouse, at the place where the element is.
func (b *browser) click(selector string) {
	b.Helper()
	e := element(selector)
	b.until(e + " && !" + e + ".disabled && " + e + ".offsetWidth")
	b.do(chromedp.MouseClickXY(b.middle(selector)))
}

func (b *browser) middle(selector string) (x, y float64) {
	_, err := fmt.Sscan(b.eval("{ const e = "+element(selector)+"; e.scrollIntoView({block: 'nearest'}); const r = e.getBoundingClientRect(); `${r.x + r.width/2} ${r.y + r.height/2}` }"), &x, &y)
	require.NoError(b, err)
	return x, y
}

func (b *browser) enter(selector, text string) {
	b.Helper()
	b.click(selector)
	b.eval("document.activeElement.select()")
	b.do(chromedp.KeyEvent(text + "\r"))
}

func (b *browser) choose(selector, value string) {
	b.eval(fmt.Sprintf("{ const e = %s; e.value = %s; for (const kind of ['input', 'change']) e.dispatchEvent(new Event(kind)) }", element(selector), quote(value)))
}

// shoot also checks that the page has had no error.
func (b *browser) shoot(name string) {
	b.Helper()
	if *shots != "" {
		time.Sleep(600 * time.Millisecond)
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(b, err)
		require.NoError(b, os.MkdirAll(*shots, 0o777))
		require.NoError(b, os.WriteFile(filepath.Join(*shots, name+".png"), picture, 0o666))
	}
	require.Empty(b, b.eval("errors"))
}

// example starts one with the inspector, and returns the URL and a function that waits for all that it prints.
func example(tb testing.TB, name string, args ...string) (url string, output func() string) {
	program := filepath.Join(tb.TempDir(), name)
	built, err := exec.Command("go", "-C", "../..", "build", "-o", program, "./docs/examples/"+name).CombinedOutput()
	require.NoError(tb, err, "%s", built)
	command, stdout := exec.CommandContext(tb.Context(), program, append([]string{"-inspect", "127.0.0.1:0"}, args...)...), new(strings.Builder)
	stderr, err := command.StderrPipe()
	require.NoError(tb, err)
	command.Stdout = stdout
	require.NoError(tb, command.Start())
	tb.Cleanup(func() { _ = command.Wait() })
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	require.Contains(tb, line, "inspector: http://127.0.0.1:")
	return strings.Fields(line)[1], func() string {
		rest, _ := io.ReadAll(stderr)
		require.NoError(tb, command.Wait(), "%s", rest)
		return stdout.String()
	}
}
