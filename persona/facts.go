package persona

import (
	"strings"

	"minds/config"
)

// factsProse turns each fact into a sentence. Tense is "" or "current ".
func factsProse(facts config.Facts, tense string) string {
	var all []string
	for _, fact := range facts {
		key := strings.ToLower(strings.NewReplacer("_", " ", "-", " ").Replace(strings.TrimSpace(fact.Key)))
		all = append(all, factProse(key, fact.Value, tense))
	}
	return sentences(all)
}

func factProse(key, value, tense string) string {
	switch key {
	case "":
		if tense != "" && !addressed(value) {
			return "Right now: " + value
		}
		return value
	case "age":
		if strings.Trim(value, "0123456789") == "" {
			return "You are " + value + " years old"
		}
	case "skill", "skills":
		return "You are skilled in " + value
	case "relationship", "relationships":
		return "As for other people: " + value
	case "likes", "loves", "dislikes", "hates", "fears", "wants", "needs", "enjoys", "knows", "speaks", "wears":
		return "You " + strings.TrimSuffix(key, "s") + " " + value
	}
	switch {
	case addressed(value):
		return value
	case strings.Contains(value, ". ") || strings.Contains(value, "\n"):
		return "As for your " + tense + key + ": " + value
	case strings.HasSuffix(key, "s") && !strings.HasSuffix(key, "ss") && !strings.HasSuffix(key, "us") && key != "species":
		return "Your " + tense + key + " are " + value
	default:
		return "Your " + tense + key + " is " + value
	}
}

// addressed reports whether text already speaks to the Mind.
func addressed(text string) bool {
	return strings.HasPrefix(text, "You ") || strings.HasPrefix(text, "Your ") || strings.HasPrefix(text, "You'")
}
