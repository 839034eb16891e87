//go:build !linux

package osmem

func unused() int64 { return unlimited }

func addressRoom() int64 { return unlimited }

func limits(held, want int64) (total, room int64) { return installed(), unlimited }
