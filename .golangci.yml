version: "2"

run:
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - nolintlint
    - revive
    - unconvert
    - usetesting
  disable:
    - govet # scripts/lint runs the toolchain's own
  exclusions:
    presets:
      - std-error-handling
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
    # Which of our packages each folder may import. A trailing $ means that package and none below it.
    depguard:
      rules:
        plugin:
          list-mode: lax
          files: ["${base-path}/plugin/**", "!$test"]
          allow: [masktrack/element$]
          deny: [{ pkg: masktrack/, desc: the plugin only registers the elements }]
        element:
          list-mode: lax
          files: ["${base-path}/element/**", "!$test"]
          allow:
            - masktrack/element
            - masktrack/engine$
            - masktrack/engine/command$
            - masktrack/engine/mask$
            - masktrack/internal/address$
            - masktrack/internal/container$
            - masktrack/internal/choice$
            - masktrack/internal/driver$
            - masktrack/internal/gstcuda$
            - masktrack/internal/gstframe$
            - masktrack/internal/lazy$
            - masktrack/internal/levels$
            - masktrack/internal/outline$
            - masktrack/internal/scale$
            - masktrack/internal/version$
            - masktrack/overlay$
            - masktrack/zones$
          deny: [{ pkg: masktrack/, desc: the elements are built on the engine and the overlay }]
        elements:
          list-mode: lax
          files: ["${base-path}/element/internal/**"]
          deny:
            - { pkg: masktrack/element$, desc: only the top package registers elements }
            - { pkg: masktrack/element/internal/combiner$, desc: no element imports another }
            - { pkg: masktrack/element/internal/counter$, desc: no element imports another }
            - { pkg: masktrack/element/internal/depayloader$, desc: no element imports another }
            - { pkg: masktrack/element/internal/encoder$, desc: no element imports another }
            - { pkg: masktrack/element/internal/matte$, desc: no element imports another }
            - { pkg: masktrack/element/internal/painter$, desc: no element imports another }
            - { pkg: masktrack/element/internal/payloader$, desc: no element imports another }
            - { pkg: masktrack/element/internal/recorder$, desc: no element imports another }
            - { pkg: masktrack/element/internal/source$, desc: no element imports another }
            - { pkg: masktrack/element/internal/tracker$, desc: no element imports another }
        shared:
          list-mode: lax
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - { pkg: masktrack/element, desc: internal lies below the elements }
        driver:
          list-mode: lax
          files: ["${base-path}/internal/driver/**"]
          allow: [masktrack/engine$, masktrack/engine/command$, masktrack/engine/mask$, masktrack/engine/unsure$]
          deny:
            - { pkg: masktrack/, desc: the driver knows only the engine and handles on pictures }
            - { pkg: github.com/go-gst/, desc: the driver has no GStreamer in it }
        engine:
          list-mode: lax
          files: ["${base-path}/engine/**"]
          allow: [masktrack/engine, masktrack/internal/box$, masktrack/internal/lazy$, masktrack/internal/mot$, masktrack/internal/scale$]
          deny:
            - { pkg: masktrack/, desc: "the engine imports only its own packages, the geometry of boxes, lazy loading and the scaler" }
            - { pkg: github.com/go-gst/, desc: the engine has no GStreamer in it }
        labels:
          list-mode: lax
          files: ["${base-path}/engine/**", "${base-path}/internal/mot/**", "!$test"]
          allow: [masktrack/internal/box$, masktrack/internal/lazy$, masktrack/internal/scale$]
          deny: [{ pkg: masktrack/internal/, desc: "of the engine only its tests read labels, so their reader stands alone" }]
        values:
          list-mode: lax
          files: ["${base-path}/engine/mask/**", "${base-path}/engine/command/**", "!$test"]
          allow: [masktrack/engine/mask$]
          deny:
            - { pkg: masktrack/, desc: results and commands are plain values }
        overlay:
          list-mode: lax
          files: ["${base-path}/overlay/**", "!$test"]
          allow: [masktrack/engine/mask$, masktrack/overlay]
          deny:
            - { pkg: masktrack/, desc: the overlay only draws results }
            - { pkg: github.com/go-gst/, desc: the overlay is pure Go }
        zones:
          list-mode: lax
          files: ["${base-path}/zones/**", "!$test"]
          allow: [masktrack/engine/command$, masktrack/engine/mask$, masktrack/internal/choice$]
          deny:
            - { pkg: masktrack/, desc: the rules of zones only read results }
            - { pkg: github.com/go-gst/, desc: the rules of zones have no GStreamer in them }
        pipelines:
          list-mode: lax
          files: ["${base-path}/pipelines/**", "!$test"]
          deny: [{ pkg: masktrack/internal/, desc: examples use the public API }]
        tool:
          list-mode: lax
          files: ["${base-path}/cmd/**", "!${base-path}/cmd/masktrack/internal/{media,worker}/**", "!$test"]
          deny:
            - { pkg: masktrack/element, desc: of the tool only internal/media and internal/worker run the elements }
            - { pkg: github.com/go-gst/, desc: the tool reaches GStreamer through internal/media }
        worker:
          list-mode: lax
          files: ["${base-path}/cmd/masktrack/internal/worker/**"]
          deny:
            - { pkg: github.com/go-gst/, desc: the worker reaches GStreamer through internal/media }
