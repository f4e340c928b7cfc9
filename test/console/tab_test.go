//go:build servers

package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/chromedp/chromedp"

	"minds/test/rig"
)

// tab is a browser tab on a site. A script error or a breach of the content policy fails its test.
type tab struct {
	*site
	ctx context.Context
}

func (s *site) open(browser context.Context) *tab {
	s.T.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	b := &tab{s, ctx}
	rig.Must(s.T, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800)))
	var listening sync.WaitGroup
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err != nil && ctx.Err() == nil {
				s.T.Errorf("the page's log broke off: %v", err)
			}
			if message.Source == "security" || message.Type == chromedp.ConsoleException {
				s.T.Errorf("the page logged: %+v", message)
			}
		}
	})
	s.T.Cleanup(func() {
		closeTab()
		listening.Wait()
	})
	return b
}

// logIn follows a log-in link in a new tab.
func (s *site) logIn(browser context.Context) *tab {
	s.T.Helper()
	b := s.open(browser)
	b.do(chromedp.Navigate(s.url + s.server.LoginPath()))
	b.see("h1", "Overview")
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	rig.Must(b.T, chromedp.Do(ctx, steps...))
}

func evaluate[T any](b *tab, format string, args ...any) (T, error) {
	for i, arg := range args {
		args[i], _ = json.Marshal(arg)
	}
	return chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
}

// until waits for an expression to be true. Each %s in it is an argument, as JSON.
func (b *tab) until(expression string, args ...any) {
	b.T.Helper()
	for began := time.Now(); ; time.Sleep(25 * time.Millisecond) {
		holds, err := evaluate[bool](b, "Boolean("+expression+")", append([]any{}, args...)...)
		if holds {
			return
		}
		if time.Since(began) > time.Minute {
			b.T.Fatalf("never true (%v): %s with %q\nThe page says:\n%s", err, expression, args, b.text())
		}
	}
}

func (b *tab) text() string {
	text, _ := evaluate[string](b, "document.body.innerText")
	return text
}

const finding = "[...document.querySelectorAll(%s)].find((e) => e.checkVisibility() && e.textContent.includes(%s))"

func (b *tab) see(selector, text string) {
	b.T.Helper()
	b.until(finding, selector, text)
}

// press activates a link or button from the keyboard, which shows that it can be reached that way.
func (b *tab) press(selector, text string) {
	b.T.Helper()
	b.until("((e) => e && (e.focus(), e === document.activeElement))("+finding+")", selector, text)
	b.do(chromedp.KeyEvent("\r"))
}

// write replaces a field's text by typing.
func (b *tab) write(selector, text string) {
	b.T.Helper()
	b.until("((e) => e && (e.focus(), e.select(), e === document.activeElement))(document.querySelector(%s))", selector)
	b.do(chromedp.KeyEvent(text))
}

func (b *tab) choose(selector, value string) {
	b.T.Helper()
	b.until("((e) => e && (e.value = %s, e.dispatchEvent(new Event('input', {bubbles: true})), e.dispatchEvent(new Event('change'))))(document.querySelector(%s))", value, selector)
}

// visit goes to a page, and waits until it has been drawn.
func (b *tab) visit(path string) {
	b.T.Helper()
	b.until("(document.querySelector('main').replaceChildren(), history.pushState(null, '', %s), dispatchEvent(new Event('hashchange')))", "#/"+path)
	b.until("document.querySelector('main').children.length")
}
