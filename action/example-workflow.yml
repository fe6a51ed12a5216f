# Save this as .github/workflows/felix.yml, and point `uses` at your copy of Felix.
name: Felix

on:
  issues:
    types: [labeled]
  pull_request_review:
    types: [submitted]

permissions:
  contents: write
  pull-requests: write
  issues: write
  checks: read
  statuses: read

jobs:
  # An issue and its pull request have different numbers, and their jobs must take turns.
  which:
    # This only saves runner time. The action itself checks the event, and that its sender has write access.
    if: github.event.label.name == 'felix' || startsWith(github.event.pull_request.head.ref, 'felix/')
    runs-on: ubuntu-latest
    outputs:
      issue: ${{ steps.number.outputs.issue }}
    steps:
      - id: number
        env:
          NAME: ${{ github.event.issue.number || github.event.pull_request.head.ref }}
        run: |
          name="${NAME#felix/}"
          echo "issue=${name%%-*}" >> "$GITHUB_OUTPUT"

  felix:
    needs: which
    runs-on: ubuntu-latest
    timeout-minutes: 120
    concurrency:
      group: felix-${{ needs.which.outputs.issue }}
    steps:
      # Felix clones the repository itself. Set up any toolchain that its tests need before this step.
      - uses: your-org/felix/action@main
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          settings: --ticket-cap 10
