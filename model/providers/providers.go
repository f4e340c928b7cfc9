// Package providers joins each configured model to the protocol that it speaks.
package providers

import (
	"minds/config"
	"minds/model"
	"minds/model/anthropic"
	"minds/model/openai"
)

// Open returns a client for each of the checked models, by name. It makes no request.
func Open(models map[string]config.Model) (map[string]*model.Client, error) {
	return model.Open(models, func(settings config.Model) model.Chat {
		if settings.Provider == config.Anthropic {
			return anthropic.New(settings)
		}
		return openai.New(settings)
	})
}
