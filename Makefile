.PHONY: help test test-all cover lint generate bench bench-avx2 bench-wave demo test-cross api api-check

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-11s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

test: ## run the quick tests
	go test -short ./...

test-all: ## run all the tests, with those that compile programs of their own
	go test ./...

cover: ## print the statement coverage of each library package, and fail under 90%
	bash .ci/coverage

lint: ## run gofmt, go vet and staticcheck on every module and build variant
	bash .ci/lint

generate: ## regenerate the assembly
	go generate ./...

bench: ## run the Go benchmarks; BENCH=regexp picks some
	go test -run '^$$' -bench '$(or $(BENCH),.)' -benchmem -timeout 0 ./...

bench-avx2: ## compare each instruction set, pure Go and plain loops; SVG=file also draws a chart
	go run ./internal/cmd/benchavx2 $(if $(SVG),-svg '$(SVG)')

bench-wave: ## run the Wave workload from 10k to 100M entities
	go run ./internal/cmd/benchwave

demo: ## run the particle demo
	go run ./docs/examples/particles

test-cross: ## test on other CPUs and systems; TARGETS='arm64 wasm' picks some
	bash .ci/cross $(or $(TARGETS),all)

api: ## record the public API
	bash .ci/apidiff record

api-check: ## fail if the public API breaks the recorded one
	bash .ci/apidiff check
