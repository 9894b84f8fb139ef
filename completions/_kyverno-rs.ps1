
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'kyverno-rs' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'kyverno-rs'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'kyverno-rs' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('admit', 'admit', [CompletionResultType]::ParameterValue, 'Print manifests as a cluster''s first webhook would see them')
            [CompletionResult]::new('apply', 'apply', [CompletionResultType]::ParameterValue, 'Apply policies to manifests')
            [CompletionResult]::new('cel', 'cel', [CompletionResultType]::ParameterValue, 'Try out CEL expressions, with the libraries of Kubernetes and Kyverno')
            [CompletionResult]::new('compare', 'compare', [CompletionResultType]::ParameterValue, 'Show what a change of policies would do to manifests')
            [CompletionResult]::new('create', 'create', [CompletionResultType]::ParameterValue, 'Write a test, a values file, a user info file or an exception')
            [CompletionResult]::new('fix', 'fix', [CompletionResultType]::ParameterValue, 'Rewrite what is deprecated in policies or tests')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Write a .kyverno-rs.yaml for this repository')
            [CompletionResult]::new('jp', 'jp', [CompletionResultType]::ParameterValue, 'Try out JMESPath expressions, in Kyverno''s dialect')
            [CompletionResult]::new('lint', 'lint', [CompletionResultType]::ParameterValue, 'Check policies, exceptions and tests, with no resources')
            [CompletionResult]::new('lsp', 'lsp', [CompletionResultType]::ParameterValue, 'Run the language server, for an editor')
            [CompletionResult]::new('migrate', 'migrate', [CompletionResultType]::ParameterValue, 'Convert ClusterPolicies to the CEL kinds, and prove that nothing changed')
            [CompletionResult]::new('schema', 'schema', [CompletionResultType]::ParameterValue, 'Print a JSON Schema of policies, tests or the configuration')
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'Report or set the webhook status on Kyverno''s Deployment')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Run the tests of policies')
            [CompletionResult]::new('completion', 'completion', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('version', 'version', [CompletionResultType]::ParameterValue, 'Print the version, and the Kyverno version that it follows')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'kyverno-rs;admit' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('-r', '-r', [CompletionResultType]::ParameterName, 'Files or folders of manifests, or - for stdin')
            [CompletionResult]::new('--resource', '--resource', [CompletionResultType]::ParameterName, 'Files or folders of manifests, or - for stdin')
            [CompletionResult]::new('--resources', '--resources', [CompletionResultType]::ParameterName, 'Files or folders of manifests, or - for stdin')
            [CompletionResult]::new('--cluster-state', '--cluster-state', [CompletionResultType]::ParameterName, 'Objects that the cluster holds, of which CustomResourceDefinitions and ServiceAccounts count')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;apply' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('-r', '-r', [CompletionResultType]::ParameterName, 'Manifest files or folders to check; `-` is stdin. Repeat it, or separate paths with commas')
            [CompletionResult]::new('--resource', '--resource', [CompletionResultType]::ParameterName, 'Manifest files or folders to check; `-` is stdin. Repeat it, or separate paths with commas')
            [CompletionResult]::new('--resources', '--resources', [CompletionResultType]::ParameterName, 'Manifest files or folders to check; `-` is stdin. Repeat it, or separate paths with commas')
            [CompletionResult]::new('--kustomize', '--kustomize', [CompletionResultType]::ParameterName, 'Check what `kustomize build` gives for this folder. Repeat it for more')
            [CompletionResult]::new('--helm', '--helm', [CompletionResultType]::ParameterName, 'Check what `helm template` gives for this chart. Repeat it for more')
            [CompletionResult]::new('--helm-values', '--helm-values', [CompletionResultType]::ParameterName, 'A values file for the --helm before it. Repeat it for more; the last one wins')
            [CompletionResult]::new('--flux', '--flux', [CompletionResultType]::ParameterName, 'Check what Flux deploys from this cluster''s folder. Repeat it for more')
            [CompletionResult]::new('--argocd', '--argocd', [CompletionResultType]::ParameterName, 'Check what the Argo CD Applications in this folder deploy. Repeat it for more')
            [CompletionResult]::new('--charts', '--charts', [CompletionResultType]::ParameterName, 'A folder of pulled chart archives, for the releases of remote charts')
            [CompletionResult]::new('--files', '--files', [CompletionResultType]::ParameterName, 'Check only these files, as a commit hook names them, and the targets that they feed. A policy among them checks all resources')
            [CompletionResult]::new('--shard', '--shard', [CompletionResultType]::ParameterName, 'Check only share I of N of the resources. Lookups still see them all')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'JSON or YAML documents that are no Kubernetes objects, for policies in JSON mode')
            [CompletionResult]::new('--parameter-resource', '--parameter-resource', [CompletionResultType]::ParameterName, 'Objects that the `paramRef` of a binding or a rule names')
            [CompletionResult]::new('--cluster-state', '--cluster-state', [CompletionResultType]::ParameterName, 'Objects that exist in the cluster but are not checked, such as the output of `kubectl get -o yaml`')
            [CompletionResult]::new('--target-resource', '--target-resource', [CompletionResultType]::ParameterName, 'Existing objects for mutate rules with `targets`')
            [CompletionResult]::new('--target-resources', '--target-resources', [CompletionResultType]::ParameterName, 'Existing objects for mutate rules with `targets`')
            [CompletionResult]::new('--crd-paths', '--crd-paths', [CompletionResultType]::ParameterName, 'CustomResourceDefinitions, for the plurals and scope of custom kinds')
            [CompletionResult]::new('--context-file', '--context-file', [CompletionResultType]::ParameterName, 'File with answers for what needs a network: image data, HTTP responses and global context')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'File with values for policy variables, and labels for namespaces')
            [CompletionResult]::new('--values-file', '--values-file', [CompletionResultType]::ParameterName, 'File with values for policy variables, and labels for namespaces')
            [CompletionResult]::new('-s', '-s', [CompletionResultType]::ParameterName, 'Value for a policy variable. Repeat it, or separate pairs with commas')
            [CompletionResult]::new('--set', '--set', [CompletionResultType]::ParameterName, 'Value for a policy variable. Repeat it, or separate pairs with commas')
            [CompletionResult]::new('-u', '-u', [CompletionResultType]::ParameterName, 'File with the user, groups and roles that make the request')
            [CompletionResult]::new('--userinfo', '--userinfo', [CompletionResultType]::ParameterName, 'File with the user, groups and roles that make the request')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'Namespace in which to evaluate resources that name none')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'Namespace in which to evaluate resources that name none')
            [CompletionResult]::new('--only', '--only', [CompletionResultType]::ParameterName, 'Report only these policies or rules: `POLICY`, `POLICY/RULE` or `RULE`, with wildcards. Repeat it for more')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Report only the policies of this severity or a higher one, and those that state none')
            [CompletionResult]::new('--kyverno-config', '--kyverno-config', [CompletionResultType]::ParameterName, 'Kyverno''s ConfigMap. Leave out the resources that its `resourceFilters`, users and webhook selectors exempt')
            [CompletionResult]::new('-e', '-e', [CompletionResultType]::ParameterName, 'PolicyException files or folders; `-` is stdin. Repeat it, or separate paths with commas')
            [CompletionResult]::new('--exception', '--exception', [CompletionResultType]::ParameterName, 'PolicyException files or folders; `-` is stdin. Repeat it, or separate paths with commas')
            [CompletionResult]::new('--exceptions', '--exceptions', [CompletionResultType]::ParameterName, 'PolicyException files or folders; `-` is stdin. Repeat it, or separate paths with commas')
            [CompletionResult]::new('--exception-namespace', '--exception-namespace', [CompletionResultType]::ParameterName, 'Honour only the exceptions in this namespace; `*` is any')
            [CompletionResult]::new('--generated-exception-ttl', '--generated-exception-ttl', [CompletionResultType]::ParameterName, 'How long a cluster keeps a generated exception; 0 is for ever')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Write mutated and generated resources to a file (if PATH ends in .yaml or .yml) or a folder')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Write mutated and generated resources to a file (if PATH ends in .yaml or .yml) or a folder')
            [CompletionResult]::new('--output-format', '--output-format', [CompletionResultType]::ParameterName, 'Format of the results. `yaml` is the default text, except as the syntax of a policy report')
            [CompletionResult]::new('--report', '--report', [CompletionResultType]::ParameterName, 'Also write the results to FILE, in any format but `yaml`. Repeat it for more')
            [CompletionResult]::new('--explain', '--explain', [CompletionResultType]::ParameterName, 'Say why each rule ended as it did on each resource. `=POLICY` or `=POLICY/RULE` picks some')
            [CompletionResult]::new('--remove-annotation', '--remove-annotation', [CompletionResultType]::ParameterName, 'Remove a policy''s status annotation, and print the JSON patch. Repeat it, or separate names with commas')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Skip the violations that this file records, so that only new ones fail')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Record every violation in this file. It takes the place of --baseline')
            [CompletionResult]::new('--warn-exit-code', '--warn-exit-code', [CompletionResultType]::ParameterName, 'Exit code for a run that has warnings, but no failure or error')
            [CompletionResult]::new('--cache-rebuild', '--cache-rebuild', [CompletionResultType]::ParameterName, 'How often --watch drops the results that it keeps, and runs afresh')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('--policies-within-resources', '--policies-within-resources', [CompletionResultType]::ParameterName, 'Also apply the policies that are among the resources, each to the target that holds it')
            [CompletionResult]::new('--render', '--render', [CompletionResultType]::ParameterName, 'Render the root kustomizations and the charts in the folders of --resource')
            [CompletionResult]::new('--allow-remote', '--allow-remote', [CompletionResultType]::ParameterName, 'Let kustomize fetch remote bases, and Helm pull missing charts into --charts')
            [CompletionResult]::new('--as-cluster', '--as-cluster', [CompletionResultType]::ParameterName, 'Judge each object as the API server hands it on: decoded, and with its defaults')
            [CompletionResult]::new('--cascade', '--cascade', [CompletionResultType]::ParameterName, 'Feed generated resources back in, to be mutated and validated, and to generate in turn')
            [CompletionResult]::new('--exceptions-within-resources', '--exceptions-within-resources', [CompletionResultType]::ParameterName, 'Use the PolicyExceptions that are among the resources')
            [CompletionResult]::new('--exceptions-with-resources', '--exceptions-with-resources', [CompletionResultType]::ParameterName, 'Use the PolicyExceptions that are among the resources')
            [CompletionResult]::new('--exceptions-within-policies', '--exceptions-within-policies', [CompletionResultType]::ParameterName, 'Use the PolicyExceptions that are among the policies')
            [CompletionResult]::new('--generate-exceptions', '--generate-exceptions', [CompletionResultType]::ParameterName, 'Print a PolicyException for each failure, in place of the results')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Print only YAML for `kubectl apply -f -`: every resource, then the generated ones. Results go to stderr')
            [CompletionResult]::new('--stdin', '--stdin', [CompletionResultType]::ParameterName, 'Print only YAML for `kubectl apply -f -`: every resource, then the generated ones. Results go to stderr')
            [CompletionResult]::new('--write', '--write', [CompletionResultType]::ParameterName, 'Apply mutations and annotation changes to the source files, keeping their comments and layout')
            [CompletionResult]::new('--check', '--check', [CompletionResultType]::ParameterName, 'Print the patch that --write would apply, and change no file. Results go to stderr')
            [CompletionResult]::new('-p', '-p', [CompletionResultType]::ParameterName, 'Print the results as a policy report')
            [CompletionResult]::new('--policy-report', '--policy-report', [CompletionResultType]::ParameterName, 'Print the results as a policy report')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show only what makes the run fail, and the summary')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show only what makes the run fail, and the summary')
            [CompletionResult]::new('-t', '-t', [CompletionResultType]::ParameterName, 'Print the results as a table')
            [CompletionResult]::new('--table', '--table', [CompletionResultType]::ParameterName, 'Print the results as a table')
            [CompletionResult]::new('--detailed-results', '--detailed-results', [CompletionResultType]::ParameterName, 'Add each result''s message to the table')
            [CompletionResult]::new('--stats', '--stats', [CompletionResultType]::ParameterName, 'Print results and time by policy and rule to stderr, slowest first')
            [CompletionResult]::new('--annotate', '--annotate', [CompletionResultType]::ParameterName, 'Record each policy''s outcome in the annotation policies.kyverno.io/POLICY, and print the JSON patch')
            [CompletionResult]::new('--audit-warn', '--audit-warn', [CompletionResultType]::ParameterName, 'Count a failure of an Audit rule as a warning')
            [CompletionResult]::new('--warn-no-pass', '--warn-no-pass', [CompletionResultType]::ParameterName, 'Use --warn-exit-code also when no rule passed')
            [CompletionResult]::new('--continue-on-fail', '--continue-on-fail', [CompletionResultType]::ParameterName, 'Accepted for compatibility: the run always goes on to the next resource')
            [CompletionResult]::new('--watch', '--watch', [CompletionResultType]::ParameterName, 'Run again whenever an input changes, and show what is different')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;cel' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('query', 'query', [CompletionResultType]::ParameterValue, 'Evaluate an expression and print its value as JSON')
            [CompletionResult]::new('type', 'type', [CompletionResultType]::ParameterValue, 'Print the type of an expression, and the fields that it has')
            [CompletionResult]::new('function', 'function', [CompletionResultType]::ParameterValue, 'Describe the functions that an expression can call')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'kyverno-rs;cel;query' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Bind this JSON or YAML document to `object`; `-` is stdin')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'Bind this JSON or YAML document to `object`; `-` is stdin')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;cel;type' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Give `object` and `oldObject` the schema of this built-in kind')
            [CompletionResult]::new('--at', '--at', [CompletionResultType]::ParameterName, 'Describe the part at this offset, in bytes from 0')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;cel;function' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;cel;help' {
            [CompletionResult]::new('query', 'query', [CompletionResultType]::ParameterValue, 'Evaluate an expression and print its value as JSON')
            [CompletionResult]::new('type', 'type', [CompletionResultType]::ParameterValue, 'Print the type of an expression, and the fields that it has')
            [CompletionResult]::new('function', 'function', [CompletionResultType]::ParameterValue, 'Describe the functions that an expression can call')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'kyverno-rs;cel;help;query' {
            break
        }
        'kyverno-rs;cel;help;type' {
            break
        }
        'kyverno-rs;cel;help;function' {
            break
        }
        'kyverno-rs;cel;help;help' {
            break
        }
        'kyverno-rs;compare' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('-r', '-r', [CompletionResultType]::ParameterName, 'Manifest files or folders to check; `-` is stdin. Repeat it, or separate paths with commas')
            [CompletionResult]::new('--resource', '--resource', [CompletionResultType]::ParameterName, 'Manifest files or folders to check; `-` is stdin. Repeat it, or separate paths with commas')
            [CompletionResult]::new('--resources', '--resources', [CompletionResultType]::ParameterName, 'Manifest files or folders to check; `-` is stdin. Repeat it, or separate paths with commas')
            [CompletionResult]::new('--kustomize', '--kustomize', [CompletionResultType]::ParameterName, 'Check what `kustomize build` gives for this folder. Repeat it for more')
            [CompletionResult]::new('--helm', '--helm', [CompletionResultType]::ParameterName, 'Check what `helm template` gives for this chart. Repeat it for more')
            [CompletionResult]::new('--helm-values', '--helm-values', [CompletionResultType]::ParameterName, 'A values file for the --helm before it. Repeat it for more; the last one wins')
            [CompletionResult]::new('--flux', '--flux', [CompletionResultType]::ParameterName, 'Check what Flux deploys from this cluster''s folder. Repeat it for more')
            [CompletionResult]::new('--argocd', '--argocd', [CompletionResultType]::ParameterName, 'Check what the Argo CD Applications in this folder deploy. Repeat it for more')
            [CompletionResult]::new('--charts', '--charts', [CompletionResultType]::ParameterName, 'A folder of pulled chart archives, for the releases of remote charts')
            [CompletionResult]::new('--cluster-state', '--cluster-state', [CompletionResultType]::ParameterName, 'Objects that exist in the cluster but are not checked')
            [CompletionResult]::new('--context-file', '--context-file', [CompletionResultType]::ParameterName, 'File with answers for what needs a network: image data, HTTP responses and global context')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'File with values for policy variables, and labels for namespaces')
            [CompletionResult]::new('--values-file', '--values-file', [CompletionResultType]::ParameterName, 'File with values for policy variables, and labels for namespaces')
            [CompletionResult]::new('-s', '-s', [CompletionResultType]::ParameterName, 'Value for a policy variable. Repeat it, or separate pairs with commas')
            [CompletionResult]::new('--set', '--set', [CompletionResultType]::ParameterName, 'Value for a policy variable. Repeat it, or separate pairs with commas')
            [CompletionResult]::new('-u', '-u', [CompletionResultType]::ParameterName, 'File with the user, groups and roles that make the request')
            [CompletionResult]::new('--userinfo', '--userinfo', [CompletionResultType]::ParameterName, 'File with the user, groups and roles that make the request')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'Namespace in which to evaluate resources that name none')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'Namespace in which to evaluate resources that name none')
            [CompletionResult]::new('--only', '--only', [CompletionResultType]::ParameterName, 'Report only these policies or rules: `POLICY`, `POLICY/RULE` or `RULE`, with wildcards. Repeat it for more')
            [CompletionResult]::new('--min-severity', '--min-severity', [CompletionResultType]::ParameterName, 'Report only the policies of this severity or a higher one, and those that state none')
            [CompletionResult]::new('--kyverno-config', '--kyverno-config', [CompletionResultType]::ParameterName, 'Kyverno''s ConfigMap. Leave out the resources that its `resourceFilters`, users and webhook selectors exempt')
            [CompletionResult]::new('-e', '-e', [CompletionResultType]::ParameterName, 'PolicyException files or folders, for both sides')
            [CompletionResult]::new('--exception', '--exception', [CompletionResultType]::ParameterName, 'PolicyException files or folders, for both sides')
            [CompletionResult]::new('--exceptions', '--exceptions', [CompletionResultType]::ParameterName, 'PolicyException files or folders, for both sides')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('--render', '--render', [CompletionResultType]::ParameterName, 'Render the root kustomizations and the charts in the folders of --resource')
            [CompletionResult]::new('--allow-remote', '--allow-remote', [CompletionResultType]::ParameterName, 'Let kustomize fetch remote bases, and Helm pull missing charts into --charts')
            [CompletionResult]::new('--as-cluster', '--as-cluster', [CompletionResultType]::ParameterName, 'Judge each object as the API server hands it on: decoded, and with its defaults')
            [CompletionResult]::new('--exceptions-within-policies', '--exceptions-within-policies', [CompletionResultType]::ParameterName, 'Let each side use the PolicyExceptions that are among its policies')
            [CompletionResult]::new('--audit-warn', '--audit-warn', [CompletionResultType]::ParameterName, 'Count a failure of an Audit rule as a warning, so that a move to Enforce shows')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;create' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Write a test, from today''s results or from flags')
            [CompletionResult]::new('values', 'values', [CompletionResultType]::ParameterValue, 'Write a values file')
            [CompletionResult]::new('user-info', 'user-info', [CompletionResultType]::ParameterValue, 'Write a user info file')
            [CompletionResult]::new('exception', 'exception', [CompletionResultType]::ParameterValue, 'Write a PolicyException')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'kyverno-rs;create;test' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The test''s name [default: the first policy''s when recording, else test-name]')
            [CompletionResult]::new('--name', '--name', [CompletionResultType]::ParameterName, 'The test''s name [default: the first policy''s when recording, else test-name]')
            [CompletionResult]::new('-p', '-p', [CompletionResultType]::ParameterName, 'A policy file to list, without running it')
            [CompletionResult]::new('--policy', '--policy', [CompletionResultType]::ParameterName, 'A policy file to list, without running it')
            [CompletionResult]::new('-r', '-r', [CompletionResultType]::ParameterName, 'A resource file')
            [CompletionResult]::new('--resource', '--resource', [CompletionResultType]::ParameterName, 'A resource file')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A values file')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'A values file')
            [CompletionResult]::new('--pass', '--pass', [CompletionResultType]::ParameterName, 'A result that should pass: POLICY,RULE,RESOURCE,NAMESPACE,KIND and optionally a patched resource''s file')
            [CompletionResult]::new('--fail', '--fail', [CompletionResultType]::ParameterName, 'A result that should fail, as for --pass')
            [CompletionResult]::new('--skip', '--skip', [CompletionResultType]::ParameterName, 'A result that should be skipped, as for --pass')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Write to this file')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Write to this file')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('--force', '--force', [CompletionResultType]::ParameterName, 'Replace a recorded test that exists')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;create;values' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'A namespace''s labels: NAMESPACE,KEY=VALUE,...')
            [CompletionResult]::new('--ns-selector', '--ns-selector', [CompletionResultType]::ParameterName, 'A namespace''s labels: NAMESPACE,KEY=VALUE,...')
            [CompletionResult]::new('-g', '-g', [CompletionResultType]::ParameterName, 'A value for all policies')
            [CompletionResult]::new('--global', '--global', [CompletionResultType]::ParameterName, 'A value for all policies')
            [CompletionResult]::new('--rule', '--rule', [CompletionResultType]::ParameterName, 'A rule''s values: POLICY,RULE,KEY=VALUE,...')
            [CompletionResult]::new('--resource', '--resource', [CompletionResultType]::ParameterName, 'A resource''s values: POLICY,RESOURCE,KEY=VALUE,...')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Write to this file')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Write to this file')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;create;user-info' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('-u', '-u', [CompletionResultType]::ParameterName, 'The user''s name')
            [CompletionResult]::new('--username', '--username', [CompletionResultType]::ParameterName, 'The user''s name')
            [CompletionResult]::new('-r', '-r', [CompletionResultType]::ParameterName, 'A Role that the user has')
            [CompletionResult]::new('--role', '--role', [CompletionResultType]::ParameterName, 'A Role that the user has')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'A ClusterRole that the user has')
            [CompletionResult]::new('--cluster-role', '--cluster-role', [CompletionResultType]::ParameterName, 'A ClusterRole that the user has')
            [CompletionResult]::new('-g', '-g', [CompletionResultType]::ParameterName, 'A group that the user is in')
            [CompletionResult]::new('--group', '--group', [CompletionResultType]::ParameterName, 'A group that the user is in')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Write to this file')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Write to this file')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;create;exception' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The exception''s namespace')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Whether background scans honour it')
            [CompletionResult]::new('--background', '--background', [CompletionResultType]::ParameterName, 'Whether background scans honour it')
            [CompletionResult]::new('--policy-rules', '--policy-rules', [CompletionResultType]::ParameterName, 'The rules to except: POLICY,RULE,...')
            [CompletionResult]::new('--any', '--any', [CompletionResultType]::ParameterName, 'A filter of which one must match: kind=,name=,namespace=,operation=')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'A filter that must match, as for --any')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Write to this file')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Write to this file')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;create;help' {
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Write a test, from today''s results or from flags')
            [CompletionResult]::new('values', 'values', [CompletionResultType]::ParameterValue, 'Write a values file')
            [CompletionResult]::new('user-info', 'user-info', [CompletionResultType]::ParameterValue, 'Write a user info file')
            [CompletionResult]::new('exception', 'exception', [CompletionResultType]::ParameterValue, 'Write a PolicyException')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'kyverno-rs;create;help;test' {
            break
        }
        'kyverno-rs;create;help;values' {
            break
        }
        'kyverno-rs;create;help;user-info' {
            break
        }
        'kyverno-rs;create;help;exception' {
            break
        }
        'kyverno-rs;create;help;help' {
            break
        }
        'kyverno-rs;fix' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('policy', 'policy', [CompletionResultType]::ParameterValue, 'Rewrite the deprecated fields and operators of policies')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Rewrite the deprecated fields of tests')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'kyverno-rs;fix;policy' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--save', '--save', [CompletionResultType]::ParameterName, 'Write the changes into the files')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;fix;test' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The name of the test files to look for')
            [CompletionResult]::new('--file-name', '--file-name', [CompletionResultType]::ParameterName, 'The name of the test files to look for')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--save', '--save', [CompletionResultType]::ParameterName, 'Write the changes into the files')
            [CompletionResult]::new('--force', '--force', [CompletionResultType]::ParameterName, 'With --save, also write the files that need no change')
            [CompletionResult]::new('--compress', '--compress', [CompletionResultType]::ParameterName, 'Join the results that differ only in their resources')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;fix;help' {
            [CompletionResult]::new('policy', 'policy', [CompletionResultType]::ParameterValue, 'Rewrite the deprecated fields and operators of policies')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Rewrite the deprecated fields of tests')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'kyverno-rs;fix;help;policy' {
            break
        }
        'kyverno-rs;fix;help;test' {
            break
        }
        'kyverno-rs;fix;help;help' {
            break
        }
        'kyverno-rs;init' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;jp' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('query', 'query', [CompletionResultType]::ParameterValue, 'Evaluate expressions on a JSON or YAML document')
            [CompletionResult]::new('function', 'function', [CompletionResultType]::ParameterValue, 'Describe the functions that Kyverno adds to JMESPath')
            [CompletionResult]::new('parse', 'parse', [CompletionResultType]::ParameterValue, 'Show the syntax tree of expressions')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'kyverno-rs;jp;query' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Read an expression from this file (repeatable)')
            [CompletionResult]::new('--query', '--query', [CompletionResultType]::ParameterName, 'Read an expression from this file (repeatable)')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Read the document from this file, not from stdin')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'Read the document from this file, not from stdin')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Print each result on one line')
            [CompletionResult]::new('--compact', '--compact', [CompletionResultType]::ParameterName, 'Print each result on one line')
            [CompletionResult]::new('-u', '-u', [CompletionResultType]::ParameterName, 'Print a string result without quotes')
            [CompletionResult]::new('--unquoted', '--unquoted', [CompletionResultType]::ParameterName, 'Print a string result without quotes')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;jp;function' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;jp;parse' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Read an expression from this file (repeatable)')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'Read an expression from this file (repeatable)')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;jp;help' {
            [CompletionResult]::new('query', 'query', [CompletionResultType]::ParameterValue, 'Evaluate expressions on a JSON or YAML document')
            [CompletionResult]::new('function', 'function', [CompletionResultType]::ParameterValue, 'Describe the functions that Kyverno adds to JMESPath')
            [CompletionResult]::new('parse', 'parse', [CompletionResultType]::ParameterValue, 'Show the syntax tree of expressions')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'kyverno-rs;jp;help;query' {
            break
        }
        'kyverno-rs;jp;help;function' {
            break
        }
        'kyverno-rs;jp;help;parse' {
            break
        }
        'kyverno-rs;jp;help;help' {
            break
        }
        'kyverno-rs;lint' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--output-format', '--output-format', [CompletionResultType]::ParameterName, 'Format of the results. `yaml` is the default text, except as the syntax of a policy report')
            [CompletionResult]::new('--report', '--report', [CompletionResultType]::ParameterName, 'Also write the results to FILE, in any format but `yaml`. Repeat it for more')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('--fix', '--fix', [CompletionResultType]::ParameterName, 'Rewrite deprecated fields and operators in place, and report what is left')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;lsp' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('--stdio', '--stdio', [CompletionResultType]::ParameterName, 'Accepted for the editors that pass it: the server always uses stdin and stdout')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;migrate' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Folder for the new policies, exceptions and tests')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Folder for the new policies, exceptions and tests')
            [CompletionResult]::new('-r', '-r', [CompletionResultType]::ParameterName, 'File or folder of manifests on which old and new must agree too. Repeat it for more')
            [CompletionResult]::new('--resources', '--resources', [CompletionResultType]::ParameterName, 'File or folder of manifests on which old and new must agree too. Repeat it for more')
            [CompletionResult]::new('--cluster-state', '--cluster-state', [CompletionResultType]::ParameterName, 'File or folder of objects that exist in the cluster of those manifests')
            [CompletionResult]::new('--probes', '--probes', [CompletionResultType]::ParameterName, 'Folder in which to save the probes, as a test of the new policies')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('--keep-foreign', '--keep-foreign', [CompletionResultType]::ParameterName, 'Convert generate rules with `synchronize` too, though they will no longer take over objects that others made')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;schema' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;status' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('-r', '-r', [CompletionResultType]::ParameterName, 'Files or folders that hold Kyverno''s Deployment; `-` is stdin. Repeat it, or separate paths with commas')
            [CompletionResult]::new('--resource', '--resource', [CompletionResultType]::ParameterName, 'Files or folders that hold Kyverno''s Deployment; `-` is stdin. Repeat it, or separate paths with commas')
            [CompletionResult]::new('--deployment', '--deployment', [CompletionResultType]::ParameterName, 'Kyverno''s Deployment, if neither kyverno/kyverno nor kyverno/kyverno-admission-controller')
            [CompletionResult]::new('--set', '--set', [CompletionResultType]::ParameterName, 'Record this status, instead of reporting the recorded one and probing the webhook')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Write the updated Deployment and any Event to a file (if PATH ends in .yaml or .yml) or a folder')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Write the updated Deployment and any Event to a file (if PATH ends in .yaml or .yml) or a folder')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;test' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The name of the test files')
            [CompletionResult]::new('--file-name', '--file-name', [CompletionResultType]::ParameterName, 'The name of the test files')
            [CompletionResult]::new('-t', '-t', [CompletionResultType]::ParameterName, 'Run only some results, as in `policy=a,rule=b,resource=c*`')
            [CompletionResult]::new('--test-case-selector', '--test-case-selector', [CompletionResultType]::ParameterName, 'Run only some results, as in `policy=a,rule=b,resource=c*`')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Print the rows as one document')
            [CompletionResult]::new('--output-format', '--output-format', [CompletionResultType]::ParameterName, 'Print the rows as one document')
            [CompletionResult]::new('--cache-rebuild', '--cache-rebuild', [CompletionResultType]::ParameterName, 'How often --watch drops the results that it keeps, and runs afresh')
            [CompletionResult]::new('--fail-under', '--fail-under', [CompletionResultType]::ParameterName, 'Exit 1 if coverage is under this; implies --coverage')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('--fail-only', '--fail-only', [CompletionResultType]::ParameterName, 'Show only the rows that failed')
            [CompletionResult]::new('--detailed-results', '--detailed-results', [CompletionResultType]::ParameterName, 'Show the message of each row')
            [CompletionResult]::new('--as-cluster', '--as-cluster', [CompletionResultType]::ParameterName, 'Judge each object as the API server hands it on: decoded, and with its defaults')
            [CompletionResult]::new('--require-tests', '--require-tests', [CompletionResultType]::ParameterName, 'Exit 1 if there is no test to run')
            [CompletionResult]::new('--watch', '--watch', [CompletionResultType]::ParameterName, 'Run again whenever an input changes, and show what is different')
            [CompletionResult]::new('--update', '--update', [CompletionResultType]::ParameterName, 'Rewrite the results and expected files that differ, keeping comments')
            [CompletionResult]::new('--coverage', '--coverage', [CompletionResultType]::ParameterName, 'List the rules and CEL validations that no test makes both pass and fail')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;completion' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;version' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'Read this configuration, in place of the nearest .kyverno-rs.yaml')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 on any notice or warning about the input')
            [CompletionResult]::new('--remove-color', '--remove-color', [CompletionResultType]::ParameterName, 'Print without colour, as when NO_COLOR is set')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no configuration')
            [CompletionResult]::new('--no-gitignore', '--no-gitignore', [CompletionResultType]::ParameterName, 'Also read what .gitignore leaves out of folders')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'kyverno-rs;help' {
            [CompletionResult]::new('admit', 'admit', [CompletionResultType]::ParameterValue, 'Print manifests as a cluster''s first webhook would see them')
            [CompletionResult]::new('apply', 'apply', [CompletionResultType]::ParameterValue, 'Apply policies to manifests')
            [CompletionResult]::new('cel', 'cel', [CompletionResultType]::ParameterValue, 'Try out CEL expressions, with the libraries of Kubernetes and Kyverno')
            [CompletionResult]::new('compare', 'compare', [CompletionResultType]::ParameterValue, 'Show what a change of policies would do to manifests')
            [CompletionResult]::new('create', 'create', [CompletionResultType]::ParameterValue, 'Write a test, a values file, a user info file or an exception')
            [CompletionResult]::new('fix', 'fix', [CompletionResultType]::ParameterValue, 'Rewrite what is deprecated in policies or tests')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Write a .kyverno-rs.yaml for this repository')
            [CompletionResult]::new('jp', 'jp', [CompletionResultType]::ParameterValue, 'Try out JMESPath expressions, in Kyverno''s dialect')
            [CompletionResult]::new('lint', 'lint', [CompletionResultType]::ParameterValue, 'Check policies, exceptions and tests, with no resources')
            [CompletionResult]::new('lsp', 'lsp', [CompletionResultType]::ParameterValue, 'Run the language server, for an editor')
            [CompletionResult]::new('migrate', 'migrate', [CompletionResultType]::ParameterValue, 'Convert ClusterPolicies to the CEL kinds, and prove that nothing changed')
            [CompletionResult]::new('schema', 'schema', [CompletionResultType]::ParameterValue, 'Print a JSON Schema of policies, tests or the configuration')
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'Report or set the webhook status on Kyverno''s Deployment')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Run the tests of policies')
            [CompletionResult]::new('completion', 'completion', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('version', 'version', [CompletionResultType]::ParameterValue, 'Print the version, and the Kyverno version that it follows')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'kyverno-rs;help;admit' {
            break
        }
        'kyverno-rs;help;apply' {
            break
        }
        'kyverno-rs;help;cel' {
            [CompletionResult]::new('query', 'query', [CompletionResultType]::ParameterValue, 'Evaluate an expression and print its value as JSON')
            [CompletionResult]::new('type', 'type', [CompletionResultType]::ParameterValue, 'Print the type of an expression, and the fields that it has')
            [CompletionResult]::new('function', 'function', [CompletionResultType]::ParameterValue, 'Describe the functions that an expression can call')
            break
        }
        'kyverno-rs;help;cel;query' {
            break
        }
        'kyverno-rs;help;cel;type' {
            break
        }
        'kyverno-rs;help;cel;function' {
            break
        }
        'kyverno-rs;help;compare' {
            break
        }
        'kyverno-rs;help;create' {
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Write a test, from today''s results or from flags')
            [CompletionResult]::new('values', 'values', [CompletionResultType]::ParameterValue, 'Write a values file')
            [CompletionResult]::new('user-info', 'user-info', [CompletionResultType]::ParameterValue, 'Write a user info file')
            [CompletionResult]::new('exception', 'exception', [CompletionResultType]::ParameterValue, 'Write a PolicyException')
            break
        }
        'kyverno-rs;help;create;test' {
            break
        }
        'kyverno-rs;help;create;values' {
            break
        }
        'kyverno-rs;help;create;user-info' {
            break
        }
        'kyverno-rs;help;create;exception' {
            break
        }
        'kyverno-rs;help;fix' {
            [CompletionResult]::new('policy', 'policy', [CompletionResultType]::ParameterValue, 'Rewrite the deprecated fields and operators of policies')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Rewrite the deprecated fields of tests')
            break
        }
        'kyverno-rs;help;fix;policy' {
            break
        }
        'kyverno-rs;help;fix;test' {
            break
        }
        'kyverno-rs;help;init' {
            break
        }
        'kyverno-rs;help;jp' {
            [CompletionResult]::new('query', 'query', [CompletionResultType]::ParameterValue, 'Evaluate expressions on a JSON or YAML document')
            [CompletionResult]::new('function', 'function', [CompletionResultType]::ParameterValue, 'Describe the functions that Kyverno adds to JMESPath')
            [CompletionResult]::new('parse', 'parse', [CompletionResultType]::ParameterValue, 'Show the syntax tree of expressions')
            break
        }
        'kyverno-rs;help;jp;query' {
            break
        }
        'kyverno-rs;help;jp;function' {
            break
        }
        'kyverno-rs;help;jp;parse' {
            break
        }
        'kyverno-rs;help;lint' {
            break
        }
        'kyverno-rs;help;lsp' {
            break
        }
        'kyverno-rs;help;migrate' {
            break
        }
        'kyverno-rs;help;schema' {
            break
        }
        'kyverno-rs;help;status' {
            break
        }
        'kyverno-rs;help;test' {
            break
        }
        'kyverno-rs;help;completion' {
            break
        }
        'kyverno-rs;help;version' {
            break
        }
        'kyverno-rs;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
