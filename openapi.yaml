openapi: 3.1.0
info:
  title: signalprint
  description: Feature selection, leakage audits and model fingerprints. Submit a job, poll its id, get JSON back.
  version: 0.1.0
paths:
  /v1/datasets:
    get:
      tags:
      - datasets
      summary: List datasets
      operationId: list_datasets
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          title: Limit
          maximum: 500
          minimum: 1.0
          type: integer
          default: 50
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          title: After
          anyOf:
          - pattern: ^[0-9a-f]{1,32}$
            type: string
          - type: 'null'
          description: The `next` of the page before.
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DatasetPage'
      deprecated: false
    post:
      tags:
      - datasets
      summary: Upload a table
      description: <br/>The same content and options give the same id.
      operationId: upload_dataset
      parameters:
      - name: sheet
        in: query
        description: 'The sheet of a workbook, by name. Default: the first visible one that holds a table.'
        required: false
        schema:
          title: Sheet
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          description: 'The sheet of a workbook, by name. Default: the first visible one that holds a table.'
      - name: table
        in: query
        description: Which of several tables stacked in one file or sheet, counted from 1.
        required: false
        schema:
          title: Table
          maximum: 1000
          minimum: 1.0
          type: integer
          description: Which of several tables stacked in one file or sheet, counted from 1.
          default: 1
      - name: header_row
        in: query
        description: 'The row that holds the column names, counted from 1; 0 if there is none. Default: found from the layout.'
        required: false
        schema:
          title: Header Row
          anyOf:
          - maximum: 1000
            minimum: 0.0
            type: integer
          - type: 'null'
          description: 'The row that holds the column names, counted from 1; 0 if there is none. Default: found from the layout.'
      - name: delimiter
        in: query
        required: false
        schema:
          title: Delimiter
          anyOf:
          - enum:
            - comma
            - semicolon
            - tab
            - pipe
            - space
            type: string
          - type: 'null'
      - name: encoding
        in: query
        description: Such as `cp1252` or `shift_jis`.
        required: false
        schema:
          title: Encoding
          anyOf:
          - pattern: ^[A-Za-z0-9_-]{1,30}$
            type: string
          - type: 'null'
          description: Such as `cp1252` or `shift_jis`.
      - name: decimal
        in: query
        description: The decimal mark, where the file does not settle whether 1.234 is about one or about a thousand.
        required: false
        schema:
          title: Decimal
          anyOf:
          - enum:
            - point
            - comma
            type: string
          - type: 'null'
          description: The decimal mark, where the file does not settle whether 1.234 is about one or about a thousand.
      - name: date_order
        in: query
        description: The order of day, month and year, where the file does not settle what 01/02/2024 is.
        required: false
        schema:
          title: Date Order
          anyOf:
          - enum:
            - dmy
            - mdy
            - ymd
            type: string
          - type: 'null'
          description: The order of day, month and year, where the file does not settle what 01/02/2024 is.
      - name: missing
        in: query
        description: Further spellings of a missing value, such as -999. Repeat the option for each.
        required: false
        schema:
          title: Missing
          maxItems: 100
          type: array
          items:
            maxLength: 100
            type: string
          description: Further spellings of a missing value, such as -999. Repeat the option for each.
          default: []
      - name: text
        in: query
        description: Columns to keep as text, exactly as written. Repeat the option for each.
        required: false
        schema:
          title: Text
          maxItems: 1000
          type: array
          items:
            maxLength: 500
            minLength: 1
            type: string
          description: Columns to keep as text, exactly as written. Repeat the option for each.
          default: []
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              required:
              - file
              type: object
              properties:
                file:
                  type: string
                  format: binary
        required: true
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '413':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/datasets/{id}:
    get:
      tags:
      - datasets
      summary: Describe a dataset
      operationId: get_dataset
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{32}$
          type: string
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
      deprecated: false
    delete:
      tags:
      - datasets
      summary: Delete a dataset that no unfinished job needs
      operationId: delete_dataset
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{32}$
          type: string
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '204':
          description: No Content
        '409':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/datasets/{id}/rows:
    get:
      tags:
      - datasets
      summary: Download the table as it was read
      operationId: get_rows
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{32}$
          type: string
      - name: format
        in: query
        required: false
        schema:
          title: Format
          enum:
          - csv
          - parquet
          - json
          type: string
          default: json
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            text/csv: {}
            application/json: {}
            application/vnd.apache.parquet: {}
      deprecated: false
  /v1/models:
    get:
      tags:
      - models
      summary: List models
      operationId: list_models
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          title: Limit
          maximum: 500
          minimum: 1.0
          type: integer
          default: 50
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          title: After
          anyOf:
          - pattern: ^[0-9a-f]{1,32}$
            type: string
          - type: 'null'
          description: The `next` of the page before.
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelPage'
      deprecated: false
    post:
      tags:
      - models
      summary: Upload a trained model
      description: <br/>XGBoost JSON or UBJSON, LightGBM text, ONNX, or signalprint's own JSON form.
      operationId: upload_model
      parameters:
      - name: features
        in: query
        description: The names of the model's inputs, in order, for a file that holds none. Repeat the parameter for each.
        required: false
        schema:
          title: Features
          anyOf:
          - type: array
            items:
              maxLength: 500
              minLength: 1
              type: string
          - type: 'null'
          description: The names of the model's inputs, in order, for a file that holds none. Repeat the parameter for each.
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          multipart/form-data:
            schema:
              required:
              - file
              type: object
              properties:
                file:
                  type: string
                  format: binary
        required: true
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelInfo'
        '413':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/models/{id}:
    get:
      tags:
      - models
      summary: Describe a model
      operationId: get_model
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{32}$
          type: string
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelInfo'
      deprecated: false
    delete:
      tags:
      - models
      summary: Delete a model that no unfinished job needs
      operationId: delete_model
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{32}$
          type: string
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '204':
          description: No Content
        '409':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs:
    get:
      tags:
      - jobs
      summary: List jobs, newest first
      operationId: list_jobs
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          title: Limit
          maximum: 500
          minimum: 1.0
          type: integer
          default: 50
      - name: after
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          title: After
          anyOf:
          - pattern: ^[0-9a-f]{1,32}$
            type: string
          - type: 'null'
          description: The `next` of the page before.
      - name: status
        in: query
        required: false
        schema:
          title: Status
          anyOf:
          - enum:
            - queued
            - running
            - succeeded
            - failed
            - cancelled
            type: string
          - type: 'null'
      - name: kind
        in: query
        required: false
        schema:
          title: Kind
          anyOf:
          - enum:
            - selection
            - leakage
            - fingerprint
            - features
            type: string
          - type: 'null'
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobPage'
      deprecated: false
    post:
      tags:
      - jobs
      summary: Submit a job
      description: <br/>A request that repeats an `Idempotency-Key` header gets the first one's job, or 422 if its body differs.
      operationId: submit
      parameters:
      - name: dry_run
        in: query
        description: Check the request and say how much work it is, but queue nothing.
        required: false
        schema:
          title: Dry Run
          type: boolean
          description: Check the request and say how much work it is, but queue nothing.
          default: false
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/JobRequest'
        required: true
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Plan'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '413':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '507':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}:
    get:
      tags:
      - jobs
      summary: Poll a job
      operationId: get_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{32}$
          type: string
      - name: wait
        in: query
        description: Answer as soon as the job ends, or after this many seconds.
        required: false
        schema:
          title: Wait
          maximum: 300
          minimum: 0.0
          type: number
          description: Answer as soon as the job ends, or after this many seconds.
          default: 0
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
      deprecated: false
    delete:
      tags:
      - jobs
      summary: Delete an ended job and its result
      operationId: delete_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{32}$
          type: string
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '204':
          description: No Content
        '409':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/result:
    get:
      tags:
      - jobs
      summary: Get the result of a job that succeeded
      operationId: get_result
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{32}$
          type: string
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobResult'
        '409':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /v1/jobs/{id}/cancel:
    post:
      tags:
      - jobs
      summary: Cancel a job, unless it has ended
      operationId: cancel_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{32}$
          type: string
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
      deprecated: false
  /v1/jobs/{id}/report:
    get:
      tags:
      - jobs
      summary: Get the result as one self-contained HTML page
      operationId: get_report
      parameters:
      - name: id
        in: path
        required: true
        schema:
          title: Id
          pattern: ^[0-9a-f]{32}$
          type: string
      - name: compare
        in: query
        description: Further fingerprint jobs, to show beside this one.
        required: false
        schema:
          title: Compare
          maxItems: 5
          type: array
          items:
            pattern: ^[0-9a-f]{32}$
            type: string
          description: Further fingerprint jobs, to show beside this one.
          default: []
      - name: label
        in: query
        description: A name for each of the compared jobs, this one first.
        required: false
        schema:
          title: Label
          maxItems: 6
          type: array
          items:
            maxLength: 60
            minLength: 1
            type: string
          description: A name for each of the compared jobs, this one first.
          default: []
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            text/html: {}
        '409':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      deprecated: false
  /healthz:
    get:
      tags:
      - operations
      summary: The API is running
      operationId: healthy
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
      deprecated: false
  /readyz:
    get:
      tags:
      - operations
      summary: Redis, the storage and a warm worker answer
      operationId: ready
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
      deprecated: false
  /metrics:
    get:
      tags:
      - operations
      summary: Prometheus metrics, over all owners
      operationId: metrics
      responses:
        '400':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '414':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '200':
          description: OK
          content:
            text/plain: {}
      deprecated: false
components:
  schemas:
    Approximation:
      properties:
        error:
          description: Estimated bound on the error of any linear, nonlinear or pair effect, in the prediction's unit.
          title: Error
          type: number
        relative_error:
          anyOf:
          - type: number
          - type: 'null'
          description: '`error` as a share of the largest effect.'
          title: Relative Error
        grid:
          description: The most points used for a feature.
          title: Grid
          type: integer
        background_rows:
          description: The most rows averaged over.
          title: Background Rows
          type: integer
      required:
      - error
      - relative_error
      - grid
      - background_rows
      title: Approximation
      type: object
    Arithmetic:
      additionalProperties: false
      properties:
        columns:
          anyOf:
          - items:
              maxLength: 500
              minLength: 1
              type: string
            maxItems: 20000
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: 'Names, in which `*` matches anything. Default: every numeric column that no earlier step has used.'
          title: Columns
        without:
          default: []
          description: Names to leave out of `columns`.
          items:
            maxLength: 500
            minLength: 1
            type: string
          maxItems: 20000
          title: Without
          type: array
        name:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The new column's name, in which `{column}` stands for the old one.
          title: Name
        op:
          enum:
          - spread
          - ratio
          - log_ratio
          - sum
          - product
          title: Op
          type: string
        other:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: number
          description: 'The second operand: a column or a number.'
          title: Other
      required:
      - op
      - other
      title: Arithmetic
      type: object
    Attribution:
      additionalProperties: false
      properties:
        returns:
          description: The column with the return earned from each row's `time` to the next, as a fraction (0.01 is 1%).
          maxLength: 500
          minLength: 1
          title: Returns
          type: string
        rule:
          discriminator:
            mapping:
              long_short: '#/components/schemas/LongShort'
              rank: '#/components/schemas/Rank'
              sign: '#/components/schemas/Sign'
              threshold: '#/components/schemas/Threshold'
              tilt: '#/components/schemas/Tilt'
            propertyName: type
          oneOf:
          - $ref: '#/components/schemas/LongShort'
          - $ref: '#/components/schemas/Rank'
          - $ref: '#/components/schemas/Sign'
          - $ref: '#/components/schemas/Threshold'
          - $ref: '#/components/schemas/Tilt'
          title: Rule
        cost_bps:
          default: 0.0
          description: Charged on each unit of turnover.
          maximum: 10000
          minimum: 0
          title: Cost Bps
          type: number
        periods_per_year:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1000000000.0
            type: number
          - type: 'null'
          default: null
          description: 'Default: read from the dates; 1 (nothing annualised) where `time` holds whole numbers.'
          title: Periods Per Year
        validation:
          anyOf:
          - $ref: '#/components/schemas/Validation'
          - type: 'null'
          default: null
          description: 'The walk-forward folds of a model fitted in the job. Default: five, over the later half of the dates.'
      required:
      - returns
      - rule
      title: Attribution
      type: object
    AttributionResult:
      properties:
        series:
          items:
            $ref: '#/components/schemas/DatedReturn'
          title: Series
          type: array
        summary:
          $ref: '#/components/schemas/Summary'
        out_of_sample:
          anyOf:
          - $ref: '#/components/schemas/Summary'
          - type: 'null'
          description: The summary of the dates known to be out of sample, if there are any.
        walk_forward:
          title: Walk Forward
          type: boolean
        folds:
          items:
            $ref: '#/components/schemas/FoldSummary'
          title: Folds
          type: array
        periods_per_year:
          title: Periods Per Year
          type: number
        exact:
          title: Exact
          type: boolean
      required:
      - series
      - summary
      - out_of_sample
      - walk_forward
      - folds
      - periods_per_year
      - exact
      title: AttributionResult
      type: object
    Change:
      additionalProperties: false
      properties:
        columns:
          anyOf:
          - items:
              maxLength: 500
              minLength: 1
              type: string
            maxItems: 20000
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: 'Names, in which `*` matches anything. Default: every numeric column that no earlier step has used.'
          title: Columns
        without:
          default: []
          description: Names to leave out of `columns`.
          items:
            maxLength: 500
            minLength: 1
            type: string
          maxItems: 20000
          title: Without
          type: array
        name:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The new column's name, in which `{column}` stands for the old one.
          title: Name
        op:
          enum:
          - difference
          - log_difference
          - return
          title: Op
          type: string
        periods:
          default: 1
          maximum: 100000
          minimum: 1
          title: Periods
          type: integer
      required:
      - op
      title: Change
      type: object
    Check:
      properties:
        check:
          enum:
          - label_before_origin
          - duplicate_keys
          - duplicate_rows
          - late_feature
          - target_copy
          - target_rebuilt
          - target_encoding
          - unpublished_target
          - future_targets
          - backfill
          - interpolation
          - whole_sample_scaling
          - missingness
          - label_overlap
          - strength
          - future_perturbation
          - rebuild
          title: Check
          type: string
        status:
          description: '`violation` is proved. With `not_checked`, `detail` says what the check would need.'
          enum:
          - violation
          - suspicious
          - passed
          - not_checked
          title: Status
          type: string
        features:
          items:
            type: string
          title: Features
          type: array
        detail:
          title: Detail
          type: string
        cure:
          anyOf:
          - type: string
          - type: 'null'
          description: How to mend it; null unless something was found.
          title: Cure
        evidence:
          description: Violations first.
          items:
            $ref: '#/components/schemas/Evidence'
          title: Evidence
          type: array
      required:
      - check
      - status
      - features
      - detail
      - cure
      - evidence
      title: Check
      type: object
    Coefficients:
      description: A category has one coefficient for each level, named `feature=level`.
      properties:
        cutoff:
          anyOf:
          - type: integer
          - type: string
          title: Cutoff
        standardized:
          additionalProperties:
            type: number
          title: Standardized
          type: object
        raw:
          additionalProperties:
            type: number
          title: Raw
          type: object
        intercept:
          description: Goes with `raw`.
          title: Intercept
          type: number
      required:
      - cutoff
      - standardized
      - raw
      - intercept
      title: Coefficients
      type: object
    Column:
      properties:
        name:
          title: Name
          type: string
        type:
          enum:
          - number
          - date
          - boolean
          - text
          title: Type
          type: string
        missing:
          title: Missing
          type: integer
      required:
      - name
      - type
      - missing
      title: Column
      type: object
    CrossSection:
      additionalProperties: false
      description: Compares the entities that have a row on the same date.
      properties:
        columns:
          anyOf:
          - items:
              maxLength: 500
              minLength: 1
              type: string
            maxItems: 20000
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: 'Names, in which `*` matches anything. Default: every numeric column that no earlier step has used.'
          title: Columns
        without:
          default: []
          description: Names to leave out of `columns`.
          items:
            maxLength: 500
            minLength: 1
            type: string
          maxItems: 20000
          title: Without
          type: array
        name:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The new column's name, in which `{column}` stands for the old one.
          title: Name
        op:
          enum:
          - rank
          - zscore
          title: Op
          type: string
        within:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: Compare only entities that share this column's value, such as a sector.
          title: Within
      required:
      - op
      title: CrossSection
      type: object
    Curve:
      description: Partial dependence at observed values, thinned for plotting.
      properties:
        x:
          anyOf:
          - items:
              type: number
            type: array
          - items:
              type: string
            type: array
          description: Ascending numbers, or a category's labels.
          title: X
        y:
          items:
            type: number
          title: Y
          type: array
        line:
          description: The least-squares line at `x`; level for a category.
          items:
            type: number
          title: Line
          type: array
        share:
          description: The share of the rows from each `x` up to the next, or with each label.
          items:
            type: number
          title: Share
          type: array
        missing:
          anyOf:
          - type: number
          - type: 'null'
          description: Partial dependence at a missing value; null if the feature has none.
          title: Missing
      required:
      - x
      - y
      - line
      - share
      - missing
      title: Curve
      type: object
    Data:
      additionalProperties: false
      description: A role left out here is taken from the dataset, where a `features` job recorded one.
      properties:
        dataset:
          anyOf:
          - pattern: ^[0-9a-f]{32}$
            type: string
          - type: 'null'
          default: null
          title: Dataset
        rows:
          anyOf:
          - items:
              additionalProperties:
                anyOf:
                - type: boolean
                - type: integer
                - type: number
                - type: string
                - type: 'null'
              propertyNames:
                maxLength: 500
                minLength: 1
              type: object
            maxItems: 100000
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: A small table inline, instead of `dataset`.
          title: Rows
        time:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: 'When the forecast is made: dates, timestamps or whole numbers.'
          title: Time
        entity:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The asset column of a panel.
          title: Entity
        target:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          title: Target
        weight:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          title: Weight
        positive:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          default: null
          description: 'The label that counts as the event. Default: the later one in sorted order.'
          title: Positive
        features:
          anyOf:
          - items:
              maxLength: 500
              minLength: 1
              type: string
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: 'Default: every column that has no other role.'
          title: Features
        label_available:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The column that says when each outcome became known.
          title: Label Available
        label_delay:
          anyOf:
          - maximum: 10000000
            minimum: 0
            type: integer
          - minLength: 3
            pattern: ^P(?:([0-9]{1,3})Y)?(?:([0-9]{1,4})M)?(?:([0-9]{1,4})W)?(?:([0-9]{1,5})D)?(?:T(?:([0-9]{1,6})H)?(?:([0-9]{1,7})M)?(?:([0-9]{1,9})S)?)?$
            type: string
          - type: 'null'
          default: null
          description: How long after `time` the outcome became known, instead of `label_available`.
          title: Label Delay
      title: Data
      type: object
    Dataset:
      properties:
        notes:
          default: []
          description: Whatever was skipped or converted.
          items:
            type: string
          title: Notes
          type: array
        roles:
          $ref: '#/components/schemas/Roles'
          default:
            time: null
            entity: null
            target: null
            label_available: null
            features: null
        groups:
          additionalProperties:
            items:
              type: string
            type: array
          default: {}
          description: Columns that belong together, such as one series' lags.
          title: Groups
          type: object
        transform_codes:
          additionalProperties:
            type: integer
          default: {}
          description: FRED-MD's transform code of each column, where the file gives them.
          title: Transform Codes
          type: object
        id:
          pattern: ^[0-9a-f]{32}$
          title: Id
          type: string
        rows:
          title: Rows
          type: integer
        columns:
          items:
            $ref: '#/components/schemas/Column'
          title: Columns
          type: array
      required:
      - notes
      - roles
      - groups
      - transform_codes
      - id
      - rows
      - columns
      title: Dataset
      type: object
    DatasetPage:
      properties:
        next:
          anyOf:
          - type: string
          - type: 'null'
          description: Pass it as `after` for the next page; null on the last.
          title: Next
        items:
          items:
            $ref: '#/components/schemas/Dataset'
          title: Items
          type: array
      required:
      - next
      - items
      title: DatasetPage
      type: object
    DatedReturn:
      description: The four performance effects, after costs. They sum to `total`.
      properties:
        time:
          anyOf:
          - type: integer
          - type: string
          title: Time
        linear:
          title: Linear
          type: number
        pairwise:
          title: Pairwise
          type: number
        nonlinear:
          title: Nonlinear
          type: number
        higher_order:
          title: Higher Order
          type: number
        total:
          title: Total
          type: number
        turnover:
          description: Of the full model's portfolio, as is `cost`.
          title: Turnover
          type: number
        cost:
          title: Cost
          type: number
        in_sample:
          anyOf:
          - type: boolean
          - type: 'null'
          description: Null where it is not known when the model's training ended.
          title: In Sample
      required:
      - time
      - linear
      - pairwise
      - nonlinear
      - higher_order
      - total
      - turnover
      - cost
      - in_sample
      title: DatedReturn
      type: object
    Effect:
      properties:
        feature:
          title: Feature
          type: string
        linear:
          title: Linear
          type: number
        nonlinear:
          title: Nonlinear
          type: number
        slope:
          anyOf:
          - type: number
          - type: 'null'
          description: Null for a category.
          title: Slope
        curve:
          $ref: '#/components/schemas/Curve'
      required:
      - feature
      - linear
      - nonlinear
      - slope
      - curve
      title: Effect
      type: object
    Evidence:
      description: One finding. Every check gives its findings in this shape.
      properties:
        status:
          enum:
          - violation
          - suspicious
          title: Status
          type: string
        features:
          description: The columns at fault; empty where the fault lies in the rows or the procedure.
          items:
            type: string
          title: Features
          type: array
        detail:
          title: Detail
          type: string
        rows:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: How many rows show it.
          title: Rows
        first:
          anyOf:
          - type: integer
          - type: string
          - type: 'null'
          default: null
          description: The time of the earliest of those rows.
          title: First
        measures:
          additionalProperties:
            anyOf:
            - type: number
            - type: 'null'
          default: {}
          title: Measures
          type: object
        samples:
          default: []
          items:
            $ref: '#/components/schemas/Sample'
          title: Samples
          type: array
        plot:
          anyOf:
          - $ref: '#/components/schemas/Plot'
          - type: 'null'
          default: null
          description: Given for a check's first 20 findings.
      required:
      - status
      - features
      - detail
      - rows
      - first
      - measures
      - samples
      - plot
      title: Evidence
      type: object
    Exponential:
      additionalProperties: false
      properties:
        columns:
          anyOf:
          - items:
              maxLength: 500
              minLength: 1
              type: string
            maxItems: 20000
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: 'Names, in which `*` matches anything. Default: every numeric column that no earlier step has used.'
          title: Columns
        without:
          default: []
          description: Names to leave out of `columns`.
          items:
            maxLength: 500
            minLength: 1
            type: string
          maxItems: 20000
          title: Without
          type: array
        name:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The new column's name, in which `{column}` stands for the old one.
          title: Name
        op:
          const: exponential
          title: Op
          type: string
        statistic:
          default: mean
          enum:
          - mean
          - sd
          title: Statistic
          type: string
        halflife:
          maximum: 100000
          minimum: 0.1
          title: Halflife
          type: number
        min_periods:
          default: 1
          maximum: 100000
          minimum: 1
          title: Min Periods
          type: integer
      required:
      - op
      - halflife
      title: Exponential
      type: object
    FeatureImportance:
      properties:
        feature:
          title: Feature
          type: string
        mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Mean
        sd:
          anyOf:
          - type: number
          - type: 'null'
          title: Sd
        refit:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: How much worse the validation score is when the folds are refitted without it.
          title: Refit
      required:
      - feature
      - mean
      - sd
      - refit
      title: FeatureImportance
      type: object
    FeatureStrength:
      properties:
        feature:
          title: Feature
          type: string
        linear:
          title: Linear
          type: number
        nonlinear:
          title: Nonlinear
          type: number
        slope:
          anyOf:
          - type: number
          - type: 'null'
          description: Null for a category.
          title: Slope
      required:
      - feature
      - linear
      - nonlinear
      - slope
      title: FeatureStrength
      type: object
    FeaturesRequest:
      additionalProperties: false
      properties:
        kind:
          const: features
          title: Kind
          type: string
        sources:
          description: The first one decides which dates and entities get a row.
          items:
            $ref: '#/components/schemas/Source'
          maxItems: 200
          minItems: 1
          title: Sources
          type: array
        calendar:
          anyOf:
          - enum:
            - year
            - quarter
            - month
            - week
            - day
            - trading_day
            - even
            - observed
            type: string
          - type: 'null'
          default: null
          description: 'The dates on which forecasts are made. Default: the first source''s own.'
          title: Calendar
        steps:
          default: []
          description: Run in order on the calendar, after the join.
          items:
            discriminator:
              mapping:
                difference: '#/components/schemas/Change'
                exponential: '#/components/schemas/Exponential'
                lags: '#/components/schemas/Lags'
                log: '#/components/schemas/Logarithm'
                log_difference: '#/components/schemas/Change'
                log_ratio: '#/components/schemas/Arithmetic'
                product: '#/components/schemas/Arithmetic'
                rank: '#/components/schemas/CrossSection'
                ratio: '#/components/schemas/Arithmetic'
                return: '#/components/schemas/Change'
                spread: '#/components/schemas/Arithmetic'
                sum: '#/components/schemas/Arithmetic'
                trailing: '#/components/schemas/Trailing'
                transform_codes: '#/components/schemas/TransformCodes'
                zscore: '#/components/schemas/CrossSection'
              propertyName: op
            oneOf:
            - $ref: '#/components/schemas/Lags'
            - $ref: '#/components/schemas/Change'
            - $ref: '#/components/schemas/Logarithm'
            - $ref: '#/components/schemas/Arithmetic'
            - $ref: '#/components/schemas/Trailing'
            - $ref: '#/components/schemas/Exponential'
            - $ref: '#/components/schemas/CrossSection'
            - $ref: '#/components/schemas/TransformCodes'
          maxItems: 200
          title: Steps
          type: array
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          default: null
        features:
          anyOf:
          - items:
              maxLength: 500
              minLength: 1
              type: string
            maxItems: 20000
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: 'Names, in which `*` matches anything. Default: every column that no step and no target has used.'
          title: Features
        keep:
          default: []
          description: Further columns to store, though not as features, such as weights.
          items:
            maxLength: 500
            minLength: 1
            type: string
          maxItems: 20000
          title: Keep
          type: array
        start:
          anyOf:
          - exclusiveMaximum: 4611686018427387904
            exclusiveMinimum: -4611686018427387904
            type: integer
          - maxLength: 40
            type: string
          - type: 'null'
          default: null
          description: Keep the rows with `start <= time < end`. The history outside still feeds lags and targets.
          title: Start
        end:
          anyOf:
          - exclusiveMaximum: 4611686018427387904
            exclusiveMinimum: -4611686018427387904
            type: integer
          - maxLength: 40
            type: string
          - type: 'null'
          default: null
          title: End
      required:
      - kind
      - sources
      title: FeaturesRequest
      type: object
    FeaturesResult:
      properties:
        notes:
          description: Each row left out, value filled in and approximation made.
          items:
            type: string
          title: Notes
          type: array
        provenance:
          $ref: '#/components/schemas/Provenance'
        dataset:
          description: The new dataset. It records `roles` and `groups`, so other jobs need only this id.
          pattern: ^[0-9a-f]{32}$
          title: Dataset
          type: string
        rows:
          title: Rows
          type: integer
        entities:
          anyOf:
          - type: integer
          - type: 'null'
          title: Entities
        calendar:
          enum:
          - year
          - quarter
          - month
          - week
          - day
          - trading_day
          - even
          - observed
          title: Calendar
          type: string
        first_time:
          anyOf:
          - type: integer
          - type: string
          title: First Time
        last_time:
          anyOf:
          - type: integer
          - type: string
          title: Last Time
        roles:
          $ref: '#/components/schemas/Roles'
        groups:
          additionalProperties:
            items:
              type: string
            type: array
          title: Groups
          type: object
        target:
          anyOf:
          - $ref: '#/components/schemas/TargetSummary'
          - type: 'null'
      required:
      - notes
      - provenance
      - dataset
      - rows
      - entities
      - calendar
      - first_time
      - last_time
      - roles
      - groups
      - target
      title: FeaturesResult
      type: object
    FieldProblem:
      properties:
        pointer:
          description: A JSON pointer into the request, such as /data/target.
          title: Pointer
          type: string
        detail:
          title: Detail
          type: string
      required:
      - pointer
      - detail
      title: FieldProblem
      type: object
    Filter:
      additionalProperties: false
      description: Narrows the candidates by their link to the target, on each fold's training rows.
      properties:
        method:
          default: correlation
          enum:
          - correlation
          - mutual_information
          title: Method
          type: string
        keep:
          default: 30
          description: How many candidates pass, besides the fixed ones. A group is one candidate.
          maximum: 20000
          minimum: 1
          title: Keep
          type: integer
      title: Filter
      type: object
    FingerprintRequest:
      additionalProperties: false
      properties:
        data:
          $ref: '#/components/schemas/Data'
        kind:
          const: fingerprint
          title: Kind
          type: string
        model:
          description: A stored model's `id`, or a `type` to fit on `data.target`. `data.positive` names a classifier's class.
          oneOf:
          - $ref: '#/components/schemas/StoredModel'
          - discriminator:
              mapping:
                gradient_boosting: '#/components/schemas/GradientBoosting'
                lasso: '#/components/schemas/Lasso'
                logistic: '#/components/schemas/Logistic'
                mlp: '#/components/schemas/Mlp'
                random_forest: '#/components/schemas/RandomForest'
                ridge: '#/components/schemas/Ridge'
              propertyName: type
            oneOf:
            - $ref: '#/components/schemas/Logistic'
            - $ref: '#/components/schemas/Ridge'
            - $ref: '#/components/schemas/Lasso'
            - $ref: '#/components/schemas/RandomForest'
            - $ref: '#/components/schemas/GradientBoosting'
            - $ref: '#/components/schemas/Mlp'
          title: Model
        pairs:
          anyOf:
          - const: all
            type: string
          - items:
              maxItems: 2
              minItems: 2
              prefixItems:
              - maxLength: 500
                minLength: 1
                type: string
              - maxLength: 500
                minLength: 1
                type: string
              type: array
            maxItems: 5000
            type: array
          - $ref: '#/components/schemas/TopPairs'
          default: all
          description: The pairs that make up `pairwise`. Any others are part of `higher_order`.
          title: Pairs
        scale:
          anyOf:
          - enum:
            - prediction
            - probability
            - log_odds
            - margin
            type: string
          - type: 'null'
          default: null
          description: 'For a classifier `probability` (the default) or `log_odds`. Otherwise `prediction`.


            `margin` is the sum that goes into the model''s link, such as the logarithm of a Poisson model''s prediction.'
          title: Scale
        grid:
          anyOf:
          - maximum: 4096
            minimum: 3
            type: integer
          - type: 'null'
          default: null
          description: 'Most points per feature where the result cannot be exact. Default: as many as the accuracy needs.'
          title: Grid
        background_rows:
          anyOf:
          - maximum: 100000000
            minimum: 16
            type: integer
          - type: 'null'
          default: null
          description: 'Most rows to average over where the result cannot be exact. Default: as many as the accuracy needs.'
          title: Background Rows
        surfaces:
          default: 6
          description: How many of the strongest pairs get a surface.
          maximum: 50
          minimum: 0
          title: Surfaces
          type: integer
        by_feature:
          default: false
          description: Add `linear:NAME`, `nonlinear:NAME` and `pairwise:NAME` for each feature to the components.
          title: By Feature
          type: boolean
        by_period:
          anyOf:
          - maximum: 200
            minimum: 1
            type: integer
          - minLength: 3
            pattern: ^P(?:([0-9]{1,3})Y)?(?:([0-9]{1,4})M)?(?:([0-9]{1,4})W)?(?:([0-9]{1,5})D)?(?:T(?:([0-9]{1,6})H)?(?:([0-9]{1,7})M)?(?:([0-9]{1,9})S)?)?$
            type: string
          - items:
              $ref: '#/components/schemas/Window'
            maxItems: 200
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: 'Also fingerprint the same model on each period''s rows: a number of equal periods, their length, or
            windows.'
          title: By Period
        attribution:
          anyOf:
          - $ref: '#/components/schemas/Attribution'
          - type: 'null'
          default: null
        seed:
          default: 0
          exclusiveMaximum: 2147483648
          minimum: 0
          title: Seed
          type: integer
      required:
      - data
      - kind
      - model
      title: FingerprintRequest
      type: object
    FingerprintResult:
      properties:
        notes:
          description: Each row left out, value filled in and approximation made.
          items:
            type: string
          title: Notes
          type: array
        provenance:
          $ref: '#/components/schemas/Provenance'
        scale:
          enum:
          - prediction
          - probability
          - log_odds
          - margin
          title: Scale
          type: string
        positive:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          description: The class whose probability or log-odds is explained.
          title: Positive
        exact:
          title: Exact
          type: boolean
        approximation:
          anyOf:
          - $ref: '#/components/schemas/Approximation'
          - type: 'null'
          description: Null when `exact`.
        rows:
          title: Rows
          type: integer
        intercept:
          description: The mean prediction.
          title: Intercept
          type: number
        effects:
          description: In the order of the features.
          items:
            $ref: '#/components/schemas/Effect'
          title: Effects
          type: array
        pairs:
          description: Strongest first, and at most 5,000.
          items:
            $ref: '#/components/schemas/Pair'
          title: Pairs
          type: array
        all_pairs:
          anyOf:
          - pattern: ^[0-9a-f]{32}$
            type: string
          - type: 'null'
          description: 'Where `pairs` is cut short, a dataset of them all: `first`, `second`, `effect`, `h2`.'
          title: All Pairs
        surfaces:
          items:
            $ref: '#/components/schemas/Surface'
          title: Surfaces
          type: array
        higher_order:
          description: Mean absolute remainder of the prediction.
          title: Higher Order
          type: number
        components:
          description: A dataset with each row's prediction split into its parts.
          pattern: ^[0-9a-f]{32}$
          title: Components
          type: string
        periods:
          anyOf:
          - items:
              $ref: '#/components/schemas/Period'
            type: array
          - type: 'null'
          title: Periods
        attribution:
          anyOf:
          - $ref: '#/components/schemas/AttributionResult'
          - type: 'null'
      required:
      - notes
      - provenance
      - scale
      - positive
      - exact
      - approximation
      - rows
      - intercept
      - effects
      - pairs
      - all_pairs
      - surfaces
      - higher_order
      - components
      - periods
      - attribution
      title: FingerprintResult
      type: object
    FoldSummary:
      properties:
        start:
          anyOf:
          - type: integer
          - type: string
          title: Start
        end:
          anyOf:
          - type: integer
          - type: string
          title: End
        train_start:
          anyOf:
          - type: integer
          - type: string
          title: Train Start
        train_end:
          anyOf:
          - type: integer
          - type: string
          description: The times of the first and the last training row.
          title: Train End
        train_rows:
          title: Train Rows
          type: integer
        validation_rows:
          title: Validation Rows
          type: integer
      required:
      - start
      - end
      - train_start
      - train_end
      - train_rows
      - validation_rows
      title: FoldSummary
      type: object
    GradientBoosting:
      additionalProperties: false
      properties:
        type:
          const: gradient_boosting
          title: Type
          type: string
        n_estimators:
          default: 100
          maximum: 5000
          minimum: 1
          title: N Estimators
          type: integer
        max_depth:
          default: 3
          maximum: 16
          minimum: 1
          title: Max Depth
          type: integer
        learning_rate:
          default: 0.05
          exclusiveMinimum: 0
          maximum: 1
          title: Learning Rate
          type: number
        min_samples_leaf:
          default: 20
          maximum: 1000000
          minimum: 1
          title: Min Samples Leaf
          type: integer
      required:
      - type
      title: GradientBoosting
      type: object
    GroupImportance:
      properties:
        group:
          title: Group
          type: string
        features:
          items:
            type: string
          title: Features
          type: array
        mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Mean
        sd:
          anyOf:
          - type: number
          - type: 'null'
          title: Sd
        refit:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Refit
      required:
      - group
      - features
      - mean
      - sd
      - refit
      title: GroupImportance
      type: object
    Health:
      properties:
        status:
          const: ok
          default: ok
          title: Status
          type: string
      required:
      - status
      title: Health
      type: object
    Holdout:
      additionalProperties: false
      properties:
        start:
          anyOf:
          - exclusiveMaximum: 4611686018427387904
            exclusiveMinimum: -4611686018427387904
            type: integer
          - maxLength: 40
            type: string
          - type: 'null'
          default: null
          description: 'Default: the last fifth of the dates.'
          title: Start
      title: Holdout
      type: object
    HoldoutScore:
      properties:
        start:
          anyOf:
          - type: integer
          - type: string
          title: Start
        end:
          anyOf:
          - type: integer
          - type: string
          description: The last time that is scored.
          title: End
        train_start:
          anyOf:
          - type: integer
          - type: string
          title: Train Start
        train_end:
          anyOf:
          - type: integer
          - type: string
          title: Train End
        train_rows:
          title: Train Rows
          type: integer
        rows:
          title: Rows
          type: integer
        score:
          anyOf:
          - type: number
          - type: 'null'
          title: Score
        baseline_score:
          anyOf:
          - type: number
          - type: 'null'
          title: Baseline Score
        metrics:
          additionalProperties:
            anyOf:
            - type: number
            - type: 'null'
          title: Metrics
          type: object
        gain:
          anyOf:
          - type: number
          - type: 'null'
          description: How much better than the baseline; above 0 is better for every metric.
          title: Gain
        interval:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          description: A 95% interval for `gain`; null where the holdout has too few dates.
          title: Interval
        looks:
          description: How many different selections have been scored on this dataset's target and holdout period.
          title: Looks
          type: integer
      required:
      - start
      - end
      - train_start
      - train_end
      - train_rows
      - rows
      - score
      - baseline_score
      - metrics
      - gain
      - interval
      - looks
      title: HoldoutScore
      type: object
    Importance:
      additionalProperties: false
      properties:
        block:
          anyOf:
          - maximum: 10000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: 'How many consecutive dates move together. Default: from the number of dates and the label''s delay.'
          title: Block
        repeats:
          default: 20
          maximum: 1000
          minimum: 2
          title: Repeats
          type: integer
        refit:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          description: 'Also drop each feature and refit. Default: where that is quick.'
          title: Refit
      title: Importance
      type: object
    ImportanceReport:
      properties:
        base_score:
          anyOf:
          - type: number
          - type: 'null'
          title: Base Score
        features:
          items:
            $ref: '#/components/schemas/FeatureImportance'
          title: Features
          type: array
        groups:
          items:
            $ref: '#/components/schemas/GroupImportance'
          title: Groups
          type: array
      required:
      - base_score
      - features
      - groups
      title: ImportanceReport
      type: object
    Job:
      properties:
        id:
          pattern: ^[0-9a-f]{32}$
          title: Id
          type: string
        kind:
          enum:
          - selection
          - leakage
          - fingerprint
          - features
          title: Kind
          type: string
        status:
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
          title: Status
          type: string
        progress:
          description: From 0 to 1.
          title: Progress
          type: number
        error:
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
        attempts:
          title: Attempts
          type: integer
        created_at:
          format: date-time
          title: Created At
          type: string
        started_at:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          title: Started At
        finished_at:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          title: Finished At
        links:
          $ref: '#/components/schemas/Links'
      required:
      - id
      - kind
      - status
      - progress
      - error
      - attempts
      - created_at
      - started_at
      - finished_at
      - links
      title: Job
      type: object
    JobPage:
      properties:
        next:
          anyOf:
          - type: string
          - type: 'null'
          description: Pass it as `after` for the next page; null on the last.
          title: Next
        items:
          items:
            $ref: '#/components/schemas/Job'
          title: Items
          type: array
      required:
      - next
      - items
      title: JobPage
      type: object
    JobRequest:
      oneOf:
      - $ref: '#/components/schemas/SelectionRequest'
      - $ref: '#/components/schemas/LeakageRequest'
      - $ref: '#/components/schemas/FingerprintRequest'
      - $ref: '#/components/schemas/FeaturesRequest'
      discriminator:
        propertyName: kind
        mapping:
          selection: '#/components/schemas/SelectionRequest'
          leakage: '#/components/schemas/LeakageRequest'
          fingerprint: '#/components/schemas/FingerprintRequest'
          features: '#/components/schemas/FeaturesRequest'
    JobResult:
      anyOf:
      - $ref: '#/components/schemas/SelectionResult'
      - $ref: '#/components/schemas/LeakageResult'
      - $ref: '#/components/schemas/FingerprintResult'
      - $ref: '#/components/schemas/FeaturesResult'
    Lags:
      additionalProperties: false
      description: The value so many periods earlier, named `{name}_lag{k}`. One column's lags form a group.
      properties:
        columns:
          anyOf:
          - items:
              maxLength: 500
              minLength: 1
              type: string
            maxItems: 20000
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: 'Names, in which `*` matches anything. Default: every numeric column that no earlier step has used.'
          title: Columns
        without:
          default: []
          description: Names to leave out of `columns`.
          items:
            maxLength: 500
            minLength: 1
            type: string
          maxItems: 20000
          title: Without
          type: array
        name:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The new column's name, in which `{column}` stands for the old one.
          title: Name
        op:
          const: lags
          title: Op
          type: string
        lags:
          items:
            maximum: 100000
            minimum: 0
            type: integer
          maxItems: 1000
          minItems: 1
          title: Lags
          type: array
      required:
      - op
      - lags
      title: Lags
      type: object
    Lasso:
      additionalProperties: false
      properties:
        type:
          const: lasso
          title: Type
          type: string
        alpha:
          anyOf:
          - exclusiveMinimum: 0
            type: number
          - type: 'null'
          default: null
          description: 'Default: a hundredth of the training target''s standard deviation, so that its unit does not matter.'
          title: Alpha
      required:
      - type
      title: Lasso
      type: object
    LeakageRequest:
      additionalProperties: false
      properties:
        data:
          $ref: '#/components/schemas/Data'
        model:
          anyOf:
          - discriminator:
              mapping:
                gradient_boosting: '#/components/schemas/GradientBoosting'
                lasso: '#/components/schemas/Lasso'
                logistic: '#/components/schemas/Logistic'
                mlp: '#/components/schemas/Mlp'
                random_forest: '#/components/schemas/RandomForest'
                ridge: '#/components/schemas/Ridge'
              propertyName: type
            oneOf:
            - $ref: '#/components/schemas/Logistic'
            - $ref: '#/components/schemas/Ridge'
            - $ref: '#/components/schemas/Lasso'
            - $ref: '#/components/schemas/RandomForest'
            - $ref: '#/components/schemas/GradientBoosting'
            - $ref: '#/components/schemas/Mlp'
          - type: 'null'
          default: null
          description: 'Default: logistic for a binary target, ridge for a numeric one.'
          title: Model
        metric:
          anyOf:
          - enum:
            - brier
            - log_loss
            - auc
            - mse
            - mae
            - rank_ic
            type: string
          - type: 'null'
          default: null
          description: 'Default: brier for a binary target, mse for a numeric one.'
          title: Metric
        validation:
          $ref: '#/components/schemas/Validation'
          default:
            folds: 5
            train_window: null
            embargo: 0
        holdout:
          anyOf:
          - $ref: '#/components/schemas/Holdout'
          - type: 'null'
          default:
            start: null
        search:
          $ref: '#/components/schemas/Search'
          default:
            method: null
            min_size: 1
            max_size: null
            top: 20
            width: 20
            fixed: []
            groups: {}
            filter: null
        inspect:
          default: selected
          description: The features that importance and stability describe.
          enum:
          - selected
          - all
          title: Inspect
          type: string
        importance:
          anyOf:
          - $ref: '#/components/schemas/Importance'
          - type: 'null'
          default:
            block: null
            repeats: 20
            refit: null
        luck:
          anyOf:
          - $ref: '#/components/schemas/Luck'
          - const: auto
            type: string
          - type: 'null'
          default: auto
          description: '`auto` runs the test where it is quick.'
          title: Luck
        walk_forward:
          anyOf:
          - $ref: '#/components/schemas/WalkForward'
          - type: 'null'
          default: null
          description: Repeats the whole selection inside each outer fold.
        seed:
          default: 0
          exclusiveMaximum: 2147483648
          minimum: 0
          title: Seed
          type: integer
        kind:
          const: leakage
          title: Kind
          type: string
        shortcuts:
          default: []
          description: What the caller's own study did. The job runs that procedure beside the honest one.
          items:
            enum:
            - no_purge
            - scale_on_all_rows
            - filter_on_all_rows
            - shuffled_folds
            - select_on_holdout
            type: string
          maxItems: 5
          title: Shortcuts
          type: array
        rebuilds:
          default: []
          items:
            $ref: '#/components/schemas/Rebuild'
          maxItems: 50
          title: Rebuilds
          type: array
        feature_available:
          additionalProperties:
            maxLength: 500
            minLength: 1
            type: string
          default: {}
          description: For a feature, the column that says when each of its values was published.
          propertyNames:
            maxLength: 500
            minLength: 1
          title: Feature Available
          type: object
        strength_ceiling:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 1
            type: number
          - type: 'null'
          default: null
          description: The highest out-of-sample AUC (binary target) or R² (numeric target) that one honest feature could
            have.
          title: Strength Ceiling
      required:
      - data
      - kind
      title: LeakageRequest
      type: object
    LeakageResult:
      properties:
        notes:
          description: Each row left out, value filled in and approximation made.
          items:
            type: string
          title: Notes
          type: array
        provenance:
          $ref: '#/components/schemas/Provenance'
        verdict:
          description: The worst status among the checks that ran. `passed` means that they found nothing, not that nothing
            leaks.
          enum:
          - violation
          - suspicious
          - passed
          title: Verdict
          type: string
        summary:
          title: Summary
          type: string
        checks:
          description: Always every check, in the same order.
          items:
            $ref: '#/components/schemas/Check'
          title: Checks
          type: array
        strength:
          description: Strongest first.
          items:
            $ref: '#/components/schemas/Strength'
          title: Strength
          type: array
        studies:
          description: The honest procedure, then the caller's, where the request has `shortcuts`.
          items:
            $ref: '#/components/schemas/Study'
          title: Studies
          type: array
      required:
      - notes
      - provenance
      - verdict
      - summary
      - checks
      - strength
      - studies
      title: LeakageResult
      type: object
    Links:
      properties:
        self:
          title: Self
          type: string
        result:
          title: Result
          type: string
        report:
          title: Report
          type: string
        cancel:
          title: Cancel
          type: string
      required:
      - self
      - result
      - report
      - cancel
      title: Links
      type: object
    Logarithm:
      additionalProperties: false
      properties:
        columns:
          anyOf:
          - items:
              maxLength: 500
              minLength: 1
              type: string
            maxItems: 20000
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: 'Names, in which `*` matches anything. Default: every numeric column that no earlier step has used.'
          title: Columns
        without:
          default: []
          description: Names to leave out of `columns`.
          items:
            maxLength: 500
            minLength: 1
            type: string
          maxItems: 20000
          title: Without
          type: array
        name:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The new column's name, in which `{column}` stands for the old one.
          title: Name
        op:
          const: log
          title: Op
          type: string
      required:
      - op
      title: Logarithm
      type: object
    Logistic:
      additionalProperties: false
      properties:
        type:
          const: logistic
          title: Type
          type: string
        C:
          default: 1.0
          maximum: 100000000.0
          minimum: 1.0e-08
          title: C
          type: number
      required:
      - type
      title: Logistic
      type: object
    LongShort:
      additionalProperties: false
      description: Equal amounts in the highest forecasts, and against the lowest. Each side sums to 1.
      properties:
        type:
          const: long_short
          title: Type
          type: string
        count:
          anyOf:
          - maximum: 1000000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: Assets on each side.
          title: Count
        quantile:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 0.5
            type: number
          - type: 'null'
          default: null
          description: The share of a date's assets on each side, rounded down but at least one, instead of `count`.
          title: Quantile
      required:
      - type
      title: LongShort
      type: object
    Luck:
      additionalProperties: false
      properties:
        repeats:
          default: 99
          maximum: 9999
          minimum: 1
          title: Repeats
          type: integer
      title: Luck
      type: object
    LuckReport:
      properties:
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          description: Null where the test does not apply; `notes` says why.
          title: P Value
        repeats:
          title: Repeats
          type: integer
        gain:
          anyOf:
          - type: number
          - type: 'null'
          description: The winner's validation gain over the baseline.
          title: Gain
        rerun_gains:
          description: The same for each rerun on a shifted target, ascending.
          items:
            type: number
          title: Rerun Gains
          type: array
      required:
      - p_value
      - repeats
      - gain
      - rerun_gains
      title: LuckReport
      type: object
    Mlp:
      additionalProperties: false
      properties:
        type:
          const: mlp
          title: Type
          type: string
        hidden_layer_sizes:
          default:
          - 32
          items:
            maximum: 1024
            minimum: 1
            type: integer
          maxItems: 6
          minItems: 1
          title: Hidden Layer Sizes
          type: array
        alpha:
          default: 0.01
          maximum: 1000000.0
          minimum: 0
          title: Alpha
          type: number
        max_iter:
          default: 200
          maximum: 5000
          minimum: 1
          title: Max Iter
          type: integer
      required:
      - type
      title: Mlp
      type: object
    ModelInfo:
      properties:
        features:
          description: Matched to a table's columns by name.
          items:
            type: string
          title: Features
          type: array
        named:
          default: true
          description: False if the file held no names. A job's `data.features` then gives the columns, in the order of training.
          title: Named
          type: boolean
        categories:
          additionalProperties:
            items:
              type: string
            type: array
          description: The known levels of each categorical feature.
          title: Categories
          type: object
        needs_value:
          description: Features in which the training library refuses a gap, and so do we.
          items:
            type: string
          title: Needs Value
          type: array
        needs_known_level:
          description: Categorical features in which the training library refuses an unseen level, and so do we.
          items:
            type: string
          title: Needs Known Level
          type: array
        body:
          enum:
          - linear
          - trees
          - network
          - onnx
          title: Body
          type: string
        link:
          description: What turns the margin into the prediction.
          enum:
          - identity
          - logistic
          - exp
          - softmax
          title: Link
          type: string
        classes:
          description: Empty for a regression. Of two classes, the second is the event.
          items:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
          title: Classes
          type: array
        size:
          $ref: '#/components/schemas/ModelSize'
        source:
          enum:
          - xgboost
          - lightgbm
          - onnx
          - signalprint
          - job
          title: Source
          type: string
        checked_rows:
          default: 0
          description: How many of the sender's own predictions were reproduced.
          title: Checked Rows
          type: integer
        training_end:
          anyOf:
          - exclusiveMaximum: 4611686018427387904
            exclusiveMinimum: -4611686018427387904
            type: integer
          - maxLength: 40
            type: string
          - type: 'null'
          default: null
          description: 'For a model that a job stored: the time at which it was frozen. It learned from no later outcome.'
          title: Training End
        notes:
          default: []
          items:
            type: string
          title: Notes
          type: array
        id:
          pattern: ^[0-9a-f]{32}$
          title: Id
          type: string
      required:
      - features
      - named
      - categories
      - needs_value
      - needs_known_level
      - body
      - link
      - classes
      - size
      - source
      - checked_rows
      - training_end
      - notes
      - id
      title: ModelInfo
      type: object
    ModelPage:
      properties:
        next:
          anyOf:
          - type: string
          - type: 'null'
          description: Pass it as `after` for the next page; null on the last.
          title: Next
        items:
          items:
            $ref: '#/components/schemas/ModelInfo'
          title: Items
          type: array
      required:
      - next
      - items
      title: ModelPage
      type: object
    ModelSize:
      properties:
        outputs:
          default: 1
          description: 'Margins per row: one, or one for each class of a multiclass model.'
          title: Outputs
          type: integer
        trees:
          default: 0
          title: Trees
          type: integer
        leaves:
          default: 0
          title: Leaves
          type: integer
        depth:
          default: 0
          description: Of the deepest tree.
          title: Depth
          type: integer
        layers:
          default: []
          description: The widths of a linear model or network, from its design columns to its outputs.
          items:
            type: integer
          title: Layers
          type: array
        operations:
          default: 0
          description: Roughly the comparisons or multiplications in predicting one row.
          title: Operations
          type: integer
      required:
      - outputs
      - trees
      - leaves
      - depth
      - layers
      - operations
      title: ModelSize
      type: object
    Pair:
      properties:
        features:
          maxItems: 2
          minItems: 2
          prefixItems:
          - type: string
          - type: string
          title: Features
          type: array
        effect:
          title: Effect
          type: number
        h2:
          description: 'Friedman''s H²: the share of the pair''s joint variation that is interaction.'
          title: H2
          type: number
      required:
      - features
      - effect
      - h2
      title: Pair
      type: object
    Period:
      properties:
        start:
          anyOf:
          - type: integer
          - type: string
          title: Start
        end:
          anyOf:
          - type: integer
          - type: string
          title: End
        rows:
          title: Rows
          type: integer
        exact:
          title: Exact
          type: boolean
        intercept:
          title: Intercept
          type: number
        effects:
          description: In the order of the result's `effects`.
          items:
            $ref: '#/components/schemas/FeatureStrength'
          title: Effects
          type: array
        pairs:
          description: The whole table's twenty strongest pairs, in that order.
          items:
            $ref: '#/components/schemas/Pair'
          title: Pairs
          type: array
        higher_order:
          title: Higher Order
          type: number
      required:
      - start
      - end
      - rows
      - exact
      - intercept
      - effects
      - pairs
      - higher_order
      title: Period
      type: object
    Plan:
      properties:
        rows:
          title: Rows
          type: integer
        features:
          title: Features
          type: integer
        folds:
          default: []
          items:
            $ref: '#/components/schemas/FoldSummary'
          title: Folds
          type: array
        subsets:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Subsets
        fits:
          default: 0
          title: Fits
          type: integer
        estimated_seconds:
          description: On two cores with nothing else running.
          title: Estimated Seconds
          type: number
        notes:
          default: []
          items:
            type: string
          title: Notes
          type: array
        request:
          additionalProperties: true
          description: The request with its defaults filled in.
          title: Request
          type: object
      required:
      - rows
      - features
      - folds
      - subsets
      - fits
      - estimated_seconds
      - notes
      - request
      title: Plan
      type: object
    Plot:
      description: A few hundred points at most, ready to draw.
      properties:
        mark:
          enum:
          - line
          - point
          - bar
          title: Mark
          type: string
        x_type:
          enum:
          - number
          - date
          - text
          title: X Type
          type: string
        x_title:
          title: X Title
          type: string
        y_title:
          title: Y Title
          type: string
        traces:
          items:
            $ref: '#/components/schemas/Trace'
          title: Traces
          type: array
      required:
      - mark
      - x_type
      - x_title
      - y_title
      - traces
      title: Plot
      type: object
    Portfolio:
      properties:
        mean:
          title: Mean
          type: number
        volatility:
          anyOf:
          - type: number
          - type: 'null'
          title: Volatility
        sharpe:
          anyOf:
          - type: number
          - type: 'null'
          title: Sharpe
        max_drawdown:
          description: The largest fall of compounded wealth from its peak, as a positive fraction.
          title: Max Drawdown
          type: number
        turnover:
          description: Mean per date.
          title: Turnover
          type: number
        cost:
          description: Annualised.
          title: Cost
          type: number
      required:
      - mean
      - volatility
      - sharpe
      - max_drawdown
      - turnover
      - cost
      title: Portfolio
      type: object
    Problem:
      properties:
        type:
          default: about:blank
          title: Type
          type: string
        title:
          title: Title
          type: string
        status:
          title: Status
          type: integer
        detail:
          title: Detail
          type: string
        errors:
          default: []
          items:
            $ref: '#/components/schemas/FieldProblem'
          title: Errors
          type: array
      required:
      - type
      - title
      - status
      - detail
      - errors
      title: Problem
      type: object
    Procedure:
      additionalProperties: false
      description: Another way to select. What is left out is as in the request.
      properties:
        model:
          anyOf:
          - discriminator:
              mapping:
                gradient_boosting: '#/components/schemas/GradientBoosting'
                lasso: '#/components/schemas/Lasso'
                logistic: '#/components/schemas/Logistic'
                mlp: '#/components/schemas/Mlp'
                random_forest: '#/components/schemas/RandomForest'
                ridge: '#/components/schemas/Ridge'
              propertyName: type
            oneOf:
            - $ref: '#/components/schemas/Logistic'
            - $ref: '#/components/schemas/Ridge'
            - $ref: '#/components/schemas/Lasso'
            - $ref: '#/components/schemas/RandomForest'
            - $ref: '#/components/schemas/GradientBoosting'
            - $ref: '#/components/schemas/Mlp'
          - type: 'null'
          default: null
          title: Model
        search:
          anyOf:
          - $ref: '#/components/schemas/Search'
          - type: 'null'
          default: null
      title: Procedure
      type: object
    ProcedureScore:
      properties:
        name:
          title: Name
          type: string
        score:
          anyOf:
          - type: number
          - type: 'null'
          title: Score
        fold_scores:
          items:
            anyOf:
            - type: number
            - type: 'null'
          title: Fold Scores
          type: array
        selected:
          description: What it chose in each outer fold.
          items:
            items:
              type: string
            type: array
          title: Selected
          type: array
        gain:
          anyOf:
          - type: number
          - type: 'null'
          title: Gain
        interval:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          description: A 95% interval for `gain` over the baseline.
          title: Interval
        tied:
          description: With the best procedure.
          title: Tied
          type: boolean
      required:
      - name
      - score
      - fold_scores
      - selected
      - gain
      - interval
      - tied
      title: ProcedureScore
      type: object
    Provenance:
      properties:
        request:
          additionalProperties: true
          description: The request with its defaults filled in.
          title: Request
          type: object
        datasets:
          items:
            pattern: ^[0-9a-f]{32}$
            type: string
          title: Datasets
          type: array
        models:
          items:
            pattern: ^[0-9a-f]{32}$
            type: string
          title: Models
          type: array
        seed:
          anyOf:
          - type: integer
          - type: 'null'
          title: Seed
        versions:
          additionalProperties:
            type: string
          title: Versions
          type: object
      required:
      - request
      - datasets
      - models
      - seed
      - versions
      title: Provenance
      type: object
    RandomForest:
      additionalProperties: false
      properties:
        type:
          const: random_forest
          title: Type
          type: string
        n_estimators:
          default: 100
          maximum: 5000
          minimum: 1
          title: N Estimators
          type: integer
        max_depth:
          anyOf:
          - maximum: 64
            minimum: 1
            type: integer
          - type: 'null'
          default: 6
          title: Max Depth
        min_samples_leaf:
          default: 5
          maximum: 1000000
          minimum: 1
          title: Min Samples Leaf
          type: integer
        max_features:
          default: 1.0
          exclusiveMinimum: 0
          maximum: 1
          title: Max Features
          type: number
      required:
      - type
      title: RandomForest
      type: object
    Rank:
      additionalProperties: false
      description: In proportion to the forecast's rank less the middle rank. Each side sums to 1.
      properties:
        type:
          const: rank
          title: Type
          type: string
      required:
      - type
      title: Rank
      type: object
    RankedSubset:
      properties:
        features:
          items:
            type: string
          title: Features
          type: array
        score:
          anyOf:
          - type: number
          - type: 'null'
          title: Score
        fold_scores:
          items:
            anyOf:
            - type: number
            - type: 'null'
          title: Fold Scores
          type: array
        tied:
          description: Whether the 95% interval for its gap to the winner reaches 0. True for the winner.
          title: Tied
          type: boolean
        fold_features:
          anyOf:
          - items:
              items:
                type: string
              type: array
            type: array
          - type: 'null'
          default: null
          description: 'With a filter or the lasso path: what each fold fitted, as chosen on its own training rows.'
          title: Fold Features
      required:
      - features
      - score
      - fold_scores
      - tied
      - fold_features
      title: RankedSubset
      type: object
    Rebuild:
      additionalProperties: false
      properties:
        dataset:
          description: The same table, built from history cut at `cutoff`; or an earlier vintage of it.
          pattern: ^[0-9a-f]{32}$
          title: Dataset
          type: string
        cutoff:
          anyOf:
          - exclusiveMaximum: 4611686018427387904
            exclusiveMinimum: -4611686018427387904
            type: integer
          - maxLength: 40
            type: string
          - type: 'null'
          default: null
          description: 'The last time that the cut history reached. Default: the last time in that dataset.'
          title: Cutoff
      required:
      - dataset
      title: Rebuild
      type: object
    Redundancy:
      properties:
        columns:
          title: Columns
          type: integer
        rank:
          description: Of the encoded design, on the frozen model's training rows.
          title: Rank
          type: integer
        clusters:
          description: Features linked by a correlation of 0.9 or more in size.
          items:
            items:
              type: string
            type: array
          title: Clusters
          type: array
        constant:
          items:
            type: string
          title: Constant
          type: array
      required:
      - columns
      - rank
      - clusters
      - constant
      title: Redundancy
      type: object
    Ridge:
      additionalProperties: false
      properties:
        type:
          const: ridge
          title: Type
          type: string
        alpha:
          default: 1.0
          maximum: 1000000000000.0
          minimum: 1.0e-08
          title: Alpha
          type: number
      required:
      - type
      title: Ridge
      type: object
    Roles:
      description: What the job that built a dataset knows about its columns; the defaults of `data`.
      properties:
        time:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Time
        entity:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Entity
        target:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Target
        label_available:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Label Available
        features:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          default: null
          title: Features
      required:
      - time
      - entity
      - target
      - label_available
      - features
      title: Roles
      type: object
    Sample:
      description: One row that shows a finding.
      properties:
        time:
          anyOf:
          - type: integer
          - type: string
          - type: 'null'
          title: Time
        entity:
          anyOf:
          - type: string
          - type: 'null'
          title: Entity
        values:
          additionalProperties:
            anyOf:
            - type: integer
            - type: number
            - type: string
            - type: 'null'
          title: Values
          type: object
      required:
      - time
      - entity
      - values
      title: Sample
      type: object
    Search:
      additionalProperties: false
      properties:
        method:
          anyOf:
          - enum:
            - exhaustive
            - forward
            - backward
            - floating
            - beam
            - lasso_path
            type: string
          - type: 'null'
          default: null
          description: 'Default: exhaustive where that is quick, otherwise beam, otherwise forward.'
          title: Method
        min_size:
          default: 1
          maximum: 1000
          minimum: 1
          title: Min Size
          type: integer
        max_size:
          anyOf:
          - maximum: 1000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: 'Sizes count the fixed features, and a group counts once. Default: three more than are fixed.'
          title: Max Size
        top:
          default: 20
          description: How many subsets the ranking lists.
          maximum: 1000
          minimum: 1
          title: Top
          type: integer
        width:
          default: 20
          description: How many subsets of each size a beam search extends.
          maximum: 1000
          minimum: 1
          title: Width
          type: integer
        fixed:
          default: []
          description: Features or groups that every subset holds.
          items:
            maxLength: 500
            minLength: 1
            type: string
          maxItems: 1000
          title: Fixed
          type: array
        groups:
          anyOf:
          - additionalProperties:
              items:
                maxLength: 500
                minLength: 1
                type: string
              maxItems: 1000
              minItems: 1
              type: array
            maxProperties: 20000
            propertyNames:
              maxLength: 500
              minLength: 1
            type: object
          - const: dataset
            type: string
          default: {}
          description: Features that enter and leave together. `dataset` takes the groups that a `features` job recorded.
          title: Groups
        filter:
          anyOf:
          - $ref: '#/components/schemas/Filter'
          - type: 'null'
          default: null
      title: Search
      type: object
    SelectionRequest:
      additionalProperties: false
      properties:
        data:
          $ref: '#/components/schemas/Data'
        model:
          anyOf:
          - discriminator:
              mapping:
                gradient_boosting: '#/components/schemas/GradientBoosting'
                lasso: '#/components/schemas/Lasso'
                logistic: '#/components/schemas/Logistic'
                mlp: '#/components/schemas/Mlp'
                random_forest: '#/components/schemas/RandomForest'
                ridge: '#/components/schemas/Ridge'
              propertyName: type
            oneOf:
            - $ref: '#/components/schemas/Logistic'
            - $ref: '#/components/schemas/Ridge'
            - $ref: '#/components/schemas/Lasso'
            - $ref: '#/components/schemas/RandomForest'
            - $ref: '#/components/schemas/GradientBoosting'
            - $ref: '#/components/schemas/Mlp'
          - type: 'null'
          default: null
          description: 'Default: logistic for a binary target, ridge for a numeric one.'
          title: Model
        metric:
          anyOf:
          - enum:
            - brier
            - log_loss
            - auc
            - mse
            - mae
            - rank_ic
            type: string
          - type: 'null'
          default: null
          description: 'Default: brier for a binary target, mse for a numeric one.'
          title: Metric
        validation:
          $ref: '#/components/schemas/Validation'
          default:
            folds: 5
            train_window: null
            embargo: 0
        holdout:
          anyOf:
          - $ref: '#/components/schemas/Holdout'
          - type: 'null'
          default:
            start: null
        search:
          $ref: '#/components/schemas/Search'
          default:
            method: null
            min_size: 1
            max_size: null
            top: 20
            width: 20
            fixed: []
            groups: {}
            filter: null
        inspect:
          default: selected
          description: The features that importance and stability describe.
          enum:
          - selected
          - all
          title: Inspect
          type: string
        importance:
          anyOf:
          - $ref: '#/components/schemas/Importance'
          - type: 'null'
          default:
            block: null
            repeats: 20
            refit: null
        luck:
          anyOf:
          - $ref: '#/components/schemas/Luck'
          - const: auto
            type: string
          - type: 'null'
          default: auto
          description: '`auto` runs the test where it is quick.'
          title: Luck
        walk_forward:
          anyOf:
          - $ref: '#/components/schemas/WalkForward'
          - type: 'null'
          default: null
          description: Repeats the whole selection inside each outer fold.
        seed:
          default: 0
          exclusiveMaximum: 2147483648
          minimum: 0
          title: Seed
          type: integer
        kind:
          const: selection
          title: Kind
          type: string
      required:
      - data
      - kind
      title: SelectionRequest
      type: object
    SelectionResult:
      properties:
        notes:
          description: Each row left out, value filled in and approximation made.
          items:
            type: string
          title: Notes
          type: array
        provenance:
          $ref: '#/components/schemas/Provenance'
        selected:
          items:
            type: string
          title: Selected
          type: array
        metric:
          enum:
          - brier
          - log_loss
          - auc
          - mse
          - mae
          - rank_ic
          title: Metric
          type: string
        positive:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          description: The label that counts as the event; null for a numeric target.
          title: Positive
        subsets_evaluated:
          title: Subsets Evaluated
          type: integer
        baseline_score:
          anyOf:
          - type: number
          - type: 'null'
          title: Baseline Score
        ranking:
          items:
            $ref: '#/components/schemas/RankedSubset'
          title: Ranking
          type: array
        folds:
          items:
            $ref: '#/components/schemas/FoldSummary'
          title: Folds
          type: array
        holdout:
          anyOf:
          - $ref: '#/components/schemas/HoldoutScore'
          - type: 'null'
        importance:
          anyOf:
          - $ref: '#/components/schemas/ImportanceReport'
          - type: 'null'
        stability:
          $ref: '#/components/schemas/Stability'
        redundancy:
          $ref: '#/components/schemas/Redundancy'
        luck:
          anyOf:
          - $ref: '#/components/schemas/LuckReport'
          - type: 'null'
        walk_forward:
          anyOf:
          - $ref: '#/components/schemas/WalkForwardReport'
          - type: 'null'
        model:
          description: The frozen model, which a fingerprint job accepts.
          pattern: ^[0-9a-f]{32}$
          title: Model
          type: string
        predictions:
          description: A dataset of the winner's validation and holdout predictions.
          pattern: ^[0-9a-f]{32}$
          title: Predictions
          type: string
      required:
      - notes
      - provenance
      - selected
      - metric
      - positive
      - subsets_evaluated
      - baseline_score
      - ranking
      - folds
      - holdout
      - importance
      - stability
      - redundancy
      - luck
      - walk_forward
      - model
      - predictions
      title: SelectionResult
      type: object
    Sign:
      additionalProperties: false
      description: Long above the neutral forecast (0, or a probability of 0.5) and short below it.
      properties:
        type:
          const: sign
          title: Type
          type: string
      required:
      - type
      title: Sign
      type: object
    Source:
      additionalProperties: false
      properties:
        dataset:
          pattern: ^[0-9a-f]{32}$
          title: Dataset
          type: string
        time:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: 'The column that says what time each row describes. Default: the only date column.'
          title: Time
        period:
          anyOf:
          - enum:
            - year
            - quarter
            - month
            - week
            - day
            - instant
            type: string
          - type: 'null'
          default: null
          description: 'What a row covers. Its values count as unknown until that period has ended. Default: from the dates''
            spacing.'
          title: Period
        entity:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The asset column of a panel; with `wide`, the name to give it.
          title: Entity
        wide:
          anyOf:
          - additionalProperties:
              maxLength: 500
              minLength: 1
              type: string
            maxProperties: 200
            minProperties: 1
            propertyNames:
              maxLength: 500
              minLength: 1
            type: object
          - type: 'null'
          default: null
          description: 'For one column per asset: each new column, and how the old ones are named, such as `{entity}_close`.'
          title: Wide
        columns:
          anyOf:
          - items:
              maxLength: 500
              minLength: 1
              type: string
            maxItems: 20000
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: 'The dataset''s columns to take, in which `*` matches anything. Default: all.'
          title: Columns
        published:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The column that says when each row came out. A period may then have several rows, one per revision.
          title: Published
        delay:
          anyOf:
          - maximum: 10000000
            minimum: 0
            type: integer
          - minLength: 3
            pattern: ^P(?:([0-9]{1,3})Y)?(?:([0-9]{1,4})M)?(?:([0-9]{1,4})W)?(?:([0-9]{1,5})D)?(?:T(?:([0-9]{1,6})H)?(?:([0-9]{1,7})M)?(?:([0-9]{1,9})S)?)?$
            type: string
          - type: 'null'
          default: null
          description: How long after its period's end, or after `published`, a row is known. Weekly and slower data must
            give it.
          title: Delay
        delays:
          additionalProperties:
            anyOf:
            - maximum: 10000000
              minimum: 0
              type: integer
            - minLength: 3
              pattern: ^P(?:([0-9]{1,3})Y)?(?:([0-9]{1,4})M)?(?:([0-9]{1,4})W)?(?:([0-9]{1,5})D)?(?:T(?:([0-9]{1,6})H)?(?:([0-9]{1,7})M)?(?:([0-9]{1,9})S)?)?$
              type: string
          default: {}
          description: The delay of single columns, instead of `delay`.
          maxProperties: 20000
          propertyNames:
            maxLength: 500
            minLength: 1
          title: Delays
          type: object
        max_age:
          anyOf:
          - minLength: 3
            pattern: ^P(?:([0-9]{1,3})Y)?(?:([0-9]{1,4})M)?(?:([0-9]{1,4})W)?(?:([0-9]{1,5})D)?(?:T(?:([0-9]{1,6})H)?(?:([0-9]{1,7})M)?(?:([0-9]{1,9})S)?)?$
            type: string
          - maximum: 100000
            minimum: 0
            type: integer
          - type: 'null'
          default: null
          description: 'How long a value stays in force while no newer one is known. Default: until the next one is due.'
          title: Max Age
        steps:
          default: []
          description: Run on the source's own calendar, before the join.
          items:
            discriminator:
              mapping:
                difference: '#/components/schemas/Change'
                exponential: '#/components/schemas/Exponential'
                lags: '#/components/schemas/Lags'
                log: '#/components/schemas/Logarithm'
                log_difference: '#/components/schemas/Change'
                log_ratio: '#/components/schemas/Arithmetic'
                product: '#/components/schemas/Arithmetic'
                ratio: '#/components/schemas/Arithmetic'
                return: '#/components/schemas/Change'
                spread: '#/components/schemas/Arithmetic'
                sum: '#/components/schemas/Arithmetic'
                trailing: '#/components/schemas/Trailing'
                transform_codes: '#/components/schemas/TransformCodes'
              propertyName: op
            oneOf:
            - $ref: '#/components/schemas/Lags'
            - $ref: '#/components/schemas/Change'
            - $ref: '#/components/schemas/Logarithm'
            - $ref: '#/components/schemas/Arithmetic'
            - $ref: '#/components/schemas/Trailing'
            - $ref: '#/components/schemas/Exponential'
            - $ref: '#/components/schemas/TransformCodes'
          maxItems: 200
          title: Steps
          type: array
        aggregate:
          additionalProperties:
            enum:
            - last
            - first
            - mean
            - sum
            - compound
            - sd
            - min
            - max
            type: string
          default: {}
          description: 'How a column''s values within one period of a coarser calendar become one. Default: `last`.'
          maxProperties: 20000
          propertyNames:
            maxLength: 500
            minLength: 1
          title: Aggregate
          type: object
        prefix:
          default: ''
          description: Put before each column's name at the join.
          maxLength: 100
          title: Prefix
          type: string
      required:
      - dataset
      title: Source
      type: object
    Stability:
      properties:
        coefficients:
          description: One fit for each fold; empty for trees and networks.
          items:
            $ref: '#/components/schemas/Coefficients'
          title: Coefficients
          type: array
        sign_changes:
          additionalProperties:
            type: integer
          description: How often each coefficient changes sign from one fold to the next.
          title: Sign Changes
          type: object
        fold_winners:
          description: The best subset on each fold alone.
          items:
            items:
              type: string
            type: array
          title: Fold Winners
          type: array
        win_rates:
          additionalProperties:
            type: number
          description: The share of the fold winners that hold each feature.
          title: Win Rates
          type: object
        list_overlap:
          anyOf:
          - type: number
          - type: 'null'
          description: The mean Jaccard overlap of two fold winners' lists.
          title: List Overlap
        prediction_correlation:
          anyOf:
          - type: number
          - type: 'null'
          description: The mean correlation of two fold winners' validation predictions.
          title: Prediction Correlation
        refit_correlation:
          anyOf:
          - type: number
          - type: 'null'
          description: The mean correlation of the fits at two consecutive cutoffs, on the later fold's validation rows.
          title: Refit Correlation
      required:
      - coefficients
      - sign_changes
      - fold_winners
      - win_rates
      - list_overlap
      - prediction_correlation
      - refit_correlation
      title: Stability
      type: object
    Step:
      description: One performance effect.
      properties:
        mean:
          title: Mean
          type: number
        volatility:
          anyOf:
          - type: number
          - type: 'null'
          title: Volatility
        sharpe:
          anyOf:
          - type: number
          - type: 'null'
          title: Sharpe
        max_drawdown:
          description: The largest fall of compounded wealth from its peak, as a positive fraction.
          title: Max Drawdown
          type: number
        portfolio:
          $ref: '#/components/schemas/Portfolio'
          description: The portfolio built from this part of the prediction and those before it.
      required:
      - mean
      - volatility
      - sharpe
      - max_drawdown
      - portfolio
      title: Step
      type: object
    StoredModel:
      additionalProperties: false
      description: An uploaded model, or the one that a selection job froze.
      properties:
        id:
          pattern: ^[0-9a-f]{32}$
          title: Id
          type: string
        trained_until:
          anyOf:
          - exclusiveMaximum: 4611686018427387904
            exclusiveMinimum: -4611686018427387904
            type: integer
          - maxLength: 40
            type: string
          - type: 'null'
          default: null
          description: The last `time` that the model learned from. Returns up to and including it are marked as in sample.
          title: Trained Until
      required:
      - id
      title: StoredModel
      type: object
    Strength:
      properties:
        feature:
          title: Feature
          type: string
        metric:
          enum:
          - auc
          - r2
          title: Metric
          type: string
        score:
          anyOf:
          - type: number
          - type: 'null'
          description: Out of sample, from this feature alone.
          title: Score
      required:
      - feature
      - metric
      - score
      title: Strength
      type: object
    Study:
      description: What one procedure would have reported.
      properties:
        shortcuts:
          description: Empty for the honest procedure.
          items:
            enum:
            - no_purge
            - scale_on_all_rows
            - filter_on_all_rows
            - shuffled_folds
            - select_on_holdout
            type: string
          title: Shortcuts
          type: array
        selected:
          items:
            type: string
          title: Selected
          type: array
        metric:
          title: Metric
          type: string
        score:
          anyOf:
          - type: number
          - type: 'null'
          description: The winner's score on the rows that chose it.
          title: Score
        baseline_score:
          anyOf:
          - type: number
          - type: 'null'
          title: Baseline Score
        holdout_score:
          anyOf:
          - type: number
          - type: 'null'
          title: Holdout Score
      required:
      - shortcuts
      - selected
      - metric
      - score
      - baseline_score
      - holdout_score
      title: Study
      type: object
    Summary:
      properties:
        dates:
          title: Dates
          type: integer
        linear:
          $ref: '#/components/schemas/Step'
        pairwise:
          $ref: '#/components/schemas/Step'
        nonlinear:
          $ref: '#/components/schemas/Step'
        higher_order:
          $ref: '#/components/schemas/Step'
        total:
          $ref: '#/components/schemas/Portfolio'
      required:
      - dates
      - linear
      - pairwise
      - nonlinear
      - higher_order
      - total
      title: Summary
      type: object
    Surface:
      properties:
        features:
          maxItems: 2
          minItems: 2
          prefixItems:
          - type: string
          - type: string
          title: Features
          type: array
        x:
          anyOf:
          - items:
              type: number
            type: array
          - items:
              type: string
            type: array
          description: Values of the first feature.
          title: X
        y:
          anyOf:
          - items:
              type: number
            type: array
          - items:
              type: string
            type: array
          title: Y
        z:
          description: The de-meaned interaction; `z[i][j]` is at `x[i]`, `y[j]`.
          items:
            items:
              type: number
            type: array
          title: Z
          type: array
        joint:
          description: The joint partial dependence at the same points, which includes each feature's own curve.
          items:
            items:
              type: number
            type: array
          title: Joint
          type: array
      required:
      - features
      - x
      - y
      - z
      - joint
      title: Surface
      type: object
    Target:
      additionalProperties: false
      properties:
        column:
          maxLength: 500
          minLength: 1
          title: Column
          type: string
        type:
          default: value
          enum:
          - value
          - change
          - return
          - log_return
          - sum
          - compound
          - event
          - any_event
          title: Type
          type: string
        horizon:
          default: 1
          description: Periods ahead; 0 for a value that describes the present but is not published yet.
          maximum: 100000
          minimum: 0
          title: Horizon
          type: integer
        above:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Makes the target 1 where the outcome is above this, and 0 elsewhere.
          title: Above
        below:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Below
        equals:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: For a text column, the label that counts as the event.
          title: Equals
        name:
          default: target
          maxLength: 500
          minLength: 1
          title: Name
          type: string
      required:
      - column
      title: Target
      type: object
    TargetSummary:
      properties:
        rows:
          description: How many rows have a target.
          title: Rows
          type: integer
        mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Mean
      required:
      - rows
      - mean
      title: TargetSummary
      type: object
    Threshold:
      additionalProperties: false
      description: A switch between two positions.
      properties:
        type:
          const: threshold
          title: Type
          type: string
        threshold:
          anyOf:
          - maximum: 1.0e+100
            minimum: -1.0e+100
            type: number
          - type: 'null'
          default: null
          description: 'Default: the neutral forecast.'
          title: Threshold
        above:
          default: 1.0
          maximum: 1000
          minimum: -1000
          title: Above
          type: number
        below:
          default: 0.0
          description: Also held at the threshold itself.
          maximum: 1000
          minimum: -1000
          title: Below
          type: number
      required:
      - type
      title: Threshold
      type: object
    Tilt:
      additionalProperties: false
      description: '`base + multiplier * (forecast - neutral forecast)`, kept between `min` and `max`.'
      properties:
        type:
          const: tilt
          title: Type
          type: string
        multiplier:
          default: 1.0
          maximum: 1000000000000.0
          minimum: -1000000000000.0
          title: Multiplier
          type: number
        base:
          default: 0.0
          maximum: 1000
          minimum: -1000
          title: Base
          type: number
        min:
          anyOf:
          - maximum: 1000
            minimum: -1000
            type: number
          - type: 'null'
          default: null
          title: Min
        max:
          anyOf:
          - maximum: 1000
            minimum: -1000
            type: number
          - type: 'null'
          default: null
          title: Max
      required:
      - type
      title: Tilt
      type: object
    TopPairs:
      additionalProperties: false
      properties:
        top:
          maximum: 5000
          minimum: 0
          title: Top
          type: integer
      required:
      - top
      title: TopPairs
      type: object
    Trace:
      properties:
        name:
          title: Name
          type: string
        x:
          items:
            anyOf:
            - type: integer
            - type: number
            - type: string
          title: X
          type: array
        y:
          items:
            anyOf:
            - type: number
            - type: 'null'
          title: Y
          type: array
      required:
      - name
      - x
      - y
      title: Trace
      type: object
    Trailing:
      additionalProperties: false
      properties:
        columns:
          anyOf:
          - items:
              maxLength: 500
              minLength: 1
              type: string
            maxItems: 20000
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: 'Names, in which `*` matches anything. Default: every numeric column that no earlier step has used.'
          title: Columns
        without:
          default: []
          description: Names to leave out of `columns`.
          items:
            maxLength: 500
            minLength: 1
            type: string
          maxItems: 20000
          title: Without
          type: array
        name:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The new column's name, in which `{column}` stands for the old one.
          title: Name
        op:
          const: trailing
          title: Op
          type: string
        statistic:
          default: mean
          enum:
          - mean
          - sum
          - compound
          - sd
          - min
          - max
          - zscore
          title: Statistic
          type: string
        window:
          anyOf:
          - maximum: 100000
            minimum: 1
            type: integer
          - type: 'null'
          description: This period and the ones before it; null for all of the history so far.
          title: Window
        min_periods:
          anyOf:
          - maximum: 100000
            minimum: 1
            type: integer
          - type: 'null'
          default: null
          description: 'The fewest values that give a result. Default: the whole window.'
          title: Min Periods
      required:
      - op
      - window
      title: Trailing
      type: object
    TransformCodes:
      additionalProperties: false
      description: FRED-MD's transformation of each column, by the code that the file gives it.
      properties:
        columns:
          anyOf:
          - items:
              maxLength: 500
              minLength: 1
              type: string
            maxItems: 20000
            minItems: 1
            type: array
          - type: 'null'
          default: null
          description: 'Names, in which `*` matches anything. Default: every numeric column that no earlier step has used.'
          title: Columns
        without:
          default: []
          description: Names to leave out of `columns`.
          items:
            maxLength: 500
            minLength: 1
            type: string
          maxItems: 20000
          title: Without
          type: array
        name:
          anyOf:
          - maxLength: 500
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The new column's name, in which `{column}` stands for the old one.
          title: Name
        op:
          const: transform_codes
          title: Op
          type: string
      required:
      - op
      title: TransformCodes
      type: object
    Validation:
      additionalProperties: false
      properties:
        folds:
          anyOf:
          - maximum: 500
            minimum: 1
            type: integer
          - items:
              $ref: '#/components/schemas/Window'
            maxItems: 500
            minItems: 1
            type: array
          default: 5
          description: 'Explicit windows, or how many equal ones to cut from the dates before the holdout: from the later
            two thirds of

            them in a selection, and from the later half in a walk-forward.'
          title: Folds
        train_window:
          anyOf:
          - maximum: 10000000
            minimum: 0
            type: integer
          - minLength: 3
            pattern: ^P(?:([0-9]{1,3})Y)?(?:([0-9]{1,4})M)?(?:([0-9]{1,4})W)?(?:([0-9]{1,5})D)?(?:T(?:([0-9]{1,6})H)?(?:([0-9]{1,7})M)?(?:([0-9]{1,9})S)?)?$
            type: string
          - type: 'null'
          default: null
          description: 'Train on this much history before each fold (rolling). Default: all of it (expanding).'
          title: Train Window
        embargo:
          anyOf:
          - maximum: 10000000
            minimum: 0
            type: integer
          - minLength: 3
            pattern: ^P(?:([0-9]{1,3})Y)?(?:([0-9]{1,4})M)?(?:([0-9]{1,4})W)?(?:([0-9]{1,5})D)?(?:T(?:([0-9]{1,6})H)?(?:([0-9]{1,7})M)?(?:([0-9]{1,9})S)?)?$
            type: string
          default: 0
          description: Train only on labels that were available this long before the fold starts.
          title: Embargo
      title: Validation
      type: object
    WalkForward:
      additionalProperties: false
      properties:
        folds:
          anyOf:
          - maximum: 100
            minimum: 1
            type: integer
          - items:
              $ref: '#/components/schemas/Window'
            maxItems: 100
            minItems: 1
            type: array
          default: 4
          description: The outer folds, before the holdout.
          title: Folds
        procedures:
          additionalProperties:
            $ref: '#/components/schemas/Procedure'
          default: {}
          description: Rivals to the request's own procedure, by name.
          maxProperties: 10
          propertyNames:
            maxLength: 500
            minLength: 1
          title: Procedures
          type: object
      title: WalkForward
      type: object
    WalkForwardReport:
      properties:
        folds:
          items:
            $ref: '#/components/schemas/FoldSummary'
          title: Folds
          type: array
        baseline_score:
          anyOf:
          - type: number
          - type: 'null'
          title: Baseline Score
        procedures:
          description: Best first. The request's own is named `requested`.
          items:
            $ref: '#/components/schemas/ProcedureScore'
          title: Procedures
          type: array
      required:
      - folds
      - baseline_score
      - procedures
      title: WalkForwardReport
      type: object
    Window:
      additionalProperties: false
      description: The rows with `start <= time < end`.
      properties:
        start:
          anyOf:
          - exclusiveMaximum: 4611686018427387904
            exclusiveMinimum: -4611686018427387904
            type: integer
          - maxLength: 40
            type: string
          title: Start
        end:
          anyOf:
          - exclusiveMaximum: 4611686018427387904
            exclusiveMinimum: -4611686018427387904
            type: integer
          - maxLength: 40
            type: string
          title: End
      required:
      - start
      - end
      title: Window
      type: object
  securitySchemes:
    token:
      type: http
      scheme: bearer
tags:
- name: datasets
- name: models
- name: jobs
- name: operations
security:
- token: []
- {}
